import { formatRatio } from "../scoring/rows.ts";
import { axisFor } from "./axis.ts";
import { type Html, html } from "./markup.ts";
import type { Estimate, Plot } from "./model.ts";

/** Drawn with CSS and not SVG, so that text keeps its size, and wraps, at any width. */
export function plotHtml({ panels }: Plot): Html {
  return html`<div class="panels">${panels.map(panelHtml)}</div>`;
}

function panelHtml({ title, groups }: Plot["panels"][number]): Html {
  const points = groups.flatMap((it) => it.points);
  const axis = axisFor(points.flatMap(({ value, interval = [], limit = value }) => [value, ...interval, limit]));
  const place = (value: number) => (100 * axis.place(value)).toFixed(2);
  const pointHtml = ({ label, value, interval, limit, failed }: Estimate, group: string) => {
    const spoken = [
      formatRatio(value, limit),
      interval && `interval ${interval.map((it) => formatRatio(it)).join(" to ")}`,
      limit !== undefined && `threshold ${formatRatio(limit)}`,
    ]
      .filter(Boolean)
      .join(", ");
    return html`<div class="point ${failed && "fail"}"><span>${label ?? group}</span><div class="track" role="img" aria-label="${spoken}" title="${spoken}">
${limit !== undefined && html`<i class="limit" style="left:${place(limit)}%"></i>`}
${interval && html`<i class="bar" style="left:${place(interval[0])}%;right:calc(100% - ${place(interval[1])}%)"></i>`}<i class="dot" style="left:${place(value)}%"></i>
</div><span>${failed && "✕ "}${formatRatio(value, limit)}</span></div>`;
  };
  const groupHtml = ({ label, points }: (typeof groups)[number]) =>
    html`<div class="group">${points.some((it) => it.label) && html`<b>${label}</b>`}${points.map((it) => pointHtml(it, label))}</div>\n`;
  return html`<figure><figcaption>${title}</figcaption>
${groups.map(groupHtml)}
<div class="axis" aria-hidden="true">${axis.ticks.map((tick) => html`<span style="left:${place(tick)}%">${tick}</span>`)}</div></figure>`;
}
