import { formatRatio } from "../scoring/rows.ts";
import { type Html, html } from "./markup.ts";
import type { Estimate, Plot } from "./model.ts";

/** The style sheet has this many colours, each with a shape of its own. */
const SERIES_STYLES = 6;
/** An axis ends at 1 and spans one of these, so that its quarters are round numbers. */
const SPANS = [0.002, 0.004, 0.008, 0.02, 0.04, 0.08, 0.2, 0.4, 0.6, 0.8, 1];

/** Drawn with CSS and not SVG, so that text keeps its size at any width. */
export function plotHtml({ series, panels }: Plot): Html {
  const styleOf = (name: string) => `s${series.indexOf(name) % SERIES_STYLES}`;
  const limited = panels.some(({ groups }) =>
    groups.some(({ points }) => points.some(({ limit }) => limit !== undefined)),
  );
  return html`<ul class="legend">${series.map((name) => html`<li class="${styleOf(name)}"><i class="dot"></i>${name}</li>`)}
${limited && html`<li><i class="limit"></i>threshold</li>`}</ul>
<div class="panels">${panels.map((panel) => panelHtml(panel, styleOf))}</div>`;
}

function panelHtml({ title, groups }: Plot["panels"][number], styleOf: (series: string) => string): Html {
  const lowest = groups
    .flatMap(({ points }) => points)
    .reduce((min, { low, limit = 1 }) => Math.min(min, low, limit), 1);
  const span = SPANS.find((it) => 1 - it <= lowest) ?? 1;
  const place = (value: number) => (100 * (1 - (1 - value) / span)).toFixed(2);
  const pointHtml = ({ series, value, low, high, limit }: Estimate) => {
    const label = `${series}: ${value.toFixed(4)} (${low.toFixed(4)} to ${high.toFixed(4)})`;
    return html`<div class="point ${styleOf(series)}" role="img" aria-label="${label}" title="${label}"><div class="track">
${limit !== undefined && html`<i class="limit" style="left:${place(limit)}%"></i>`}
<i class="bar" style="left:${place(low)}%;right:calc(100% - ${place(high)}%)"></i><i class="dot" style="left:${place(value)}%"></i>
</div><span>${formatRatio(value)}</span></div>`;
  };
  const ticks = [4, 3, 2, 1, 0].map((quarters) => Number((1 - (span * quarters) / 4).toFixed(4)));
  return html`<figure><figcaption>${title}</figcaption>
${groups.map(({ label, points }) => html`<div class="group"><span>${label}</span><div>${points.map(pointHtml)}</div></div>\n`)}
<div class="axis" aria-hidden="true">${ticks.map((tick) => html`<span style="left:${place(tick)}%">${tick}</span>`)}</div></figure>`;
}
