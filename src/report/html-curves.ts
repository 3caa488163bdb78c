import { axisFor } from "./axis.ts";
import { type Html, html } from "./markup.ts";
import type { Curves } from "./model.ts";

/** The edges of the drawing inside a picture of 220 by 160. */
const [LEFT, RIGHT, TOP, BOTTOM] = [44, 208, 6, 132];

export function curvesHtml({ series, panels }: Curves): Html {
  const all = panels.flatMap(({ lines }) => lines.flatMap(({ points }) => points));
  const [recall, precision] = [axisFor(all.map(([it]) => it)), axisFor(all.map(([, it]) => it))];
  const x = (value: number) => (LEFT + (RIGHT - LEFT) * recall.place(value)).toFixed(1);
  const y = (value: number) => (BOTTOM - (BOTTOM - TOP) * precision.place(value)).toFixed(1);
  const grid = [
    ...recall.ticks.map((tick) => `M${x(tick)} ${TOP}V${BOTTOM}`),
    ...precision.ticks.map((tick) => `M${LEFT} ${y(tick)}H${RIGHT}`),
  ];
  const axes = html`<path d="${grid}"/>
${recall.ticks.map((tick) => html`<text x="${x(tick)}" y="${BOTTOM + 12}" text-anchor="middle">${tick}</text>`)}
${precision.ticks.map((tick) => html`<text x="${LEFT - 4}" y="${y(tick)}" dy="3" text-anchor="end">${tick}</text>`)}
<text x="${(LEFT + RIGHT) / 2}" y="157" text-anchor="middle">Recall</text>
<text transform="translate(8 ${(TOP + BOTTOM) / 2}) rotate(-90)" text-anchor="middle">Precision</text>`;
  const lineHtml = ({ series: name, label, points }: Curves["panels"][number]["lines"][number]) => {
    const places = points.map(([across, up]) => `${x(across)},${y(up)}`);
    // A lone point is drawn only as a line to itself.
    return html`<polyline class="line-${series.indexOf(name)}" points="${places[0]} ${places.join(" ")}"><title>${label}</title></polyline>`;
  };
  const key = series.map(
    (name, at) =>
      html`<svg width="26" height="6" aria-hidden="true"><line class="line-${at}" x1="1" x2="25" y1="3" y2="3"/></svg>${name}`,
  );
  const figures = panels.map(
    ({ title, lines }) =>
      html`<figure><figcaption>${title}</figcaption><svg viewBox="0 0 220 160" role="img" aria-label="Precision against recall of ${title}">${axes}${lines.map(lineHtml)}</svg></figure>\n`,
  );
  return html`<p class="key">${key}</p><div class="panels curves">${figures}</div>`;
}
