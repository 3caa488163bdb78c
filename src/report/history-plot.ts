import type { Point, Series } from "../gate/history/series.ts";
import { formatRatio } from "../scoring/rows.ts";
import { axisFor } from "./axis.ts";
import { formatFigure, intervalOf, type Metric } from "./figures.ts";
import { commitOf, dateOf, describeSeries } from "./history.ts";
import { type Content, type Html, html } from "./markup.ts";

/** Beyond this many runs, their dots would run together and be too narrow to point at. */
const MARKED_RUNS = 60;
/** The paths' own units, in both directions. */
const SIZE = 1000;

/** A run's figure, in the paths' units. */
interface Mark {
  x: number;
  y: number;
  interval?: { top: number; bottom: number };
}

/**
 * One metric over a callset's runs, which are evenly spaced. The paths stretch to any width. Text is placed by
 * percentages outside them, so it keeps its size. It needs no script and no inline style.
 */
export function seriesPlot(series: Series, metric: Metric): Html {
  const { points } = series;
  const values = points.flatMap(({ row }) => (row ? [row[metric] ?? [], intervalOf(row, metric) ?? []].flat() : []));
  const { ticks, place } = axisFor(values);
  const yOf = (value: number) => round(SIZE * (1 - place(value)));
  const step = SIZE / points.length;
  const stretches = stretchesOf(points, ({ row }, index) => {
    const value = row?.[metric] ?? null;
    if (!row || value === null) return undefined;
    const interval = intervalOf(row, metric);
    return {
      x: round(step * (index + 0.5)),
      y: yOf(value),
      interval: interval && { bottom: yOf(interval[0]), top: yOf(interval[1]) },
    };
  });
  const marked = points.length <= MARKED_RUNS;
  const dots = stretches.flatMap((it) => (marked || it.length === 1 ? it : []));
  const breaks = points.flatMap(({ changed }, index) => (changed ? [`M${round(step * index)} 0V${SIZE}`] : []));
  const title = describeSeries(series, metric);
  const [first, last] = [points[0], points.at(-1)];
  const label = `${title}, from ${formatRatio(first?.row?.[metric] ?? null)} to ${formatRatio(last?.row?.[metric] ?? null)}`;
  return html`<figure class="trend"><figcaption>${title} <span>${formatFigure(last?.row, metric)}</span></figcaption>
<svg role="img" aria-label="${label}">
${ticks.map((tick) => html`<text x="-6" y="${percent(yOf(tick))}" dy=".35em" text-anchor="end">${tick}</text>`)}
<text y="100%" dy="1.4em">${dayOf(first)}</text><text x="100%" y="100%" dy="1.4em" text-anchor="end">${points.length > 1 && dayOf(last)}</text>
<svg viewBox="0 0 ${SIZE} ${SIZE}" preserveAspectRatio="none">
<path class="grid" d="${ticks.map((tick) => `M0 ${yOf(tick)}H${SIZE}`)}"/>
<path class="band" d="${stretches.map((it) => bandOf(it, Math.min(step / 4, 15)))}"/>
<path class="break" d="${breaks}"/>
<path class="course" d="${stretches.map((it) => `M${it.map(({ x, y }) => `${x} ${y}`).join(" ")}`)}"/>
<path class="runs" d="${dots.map(({ x, y }) => `M${x} ${y}h.01`)}"/>
${marked && points.map((it, index) => tooltip(it, metric, step * index, step))}</svg></svg></figure>\n`;
}

/** The parts of the line: a break or a missing figure ends one. */
function stretchesOf(points: readonly Point[], markOf: (point: Point, index: number) => Mark | undefined): Mark[][] {
  const stretches: Mark[][] = [];
  let joined = false;
  for (const [index, point] of points.entries()) {
    const mark = markOf(point, index);
    if (mark && (!joined || point.changed)) stretches.push([]);
    if (mark) stretches.at(-1)?.push(mark);
    joined = mark !== undefined;
  }
  return stretches;
}

/** It reaches a little past the first and last runs, so that a lone run's interval shows too. */
function bandOf(marks: readonly Mark[], margin: number): string {
  const inner = marks.flatMap(({ x, interval }) => (interval ? [{ x, ...interval }] : []));
  const [first, last] = [inner[0], inner.at(-1)];
  if (!first || !last) return "";
  const all = [{ ...first, x: round(first.x - margin) }, ...inner, { ...last, x: round(last.x + margin) }];
  const corners = [
    ...all.map(({ x, top }) => `${x} ${top}`),
    ...all.toReversed().map(({ x, bottom }) => `${x} ${bottom}`),
  ];
  return `M${corners.join(" ")}Z`;
}

function tooltip({ run, row, changed }: Point, metric: Metric, x: number, width: number): Content {
  const lines = [
    `${dateOf(run)} ${commitOf(run)}`,
    formatFigure(row, metric),
    changed ? `Changed: ${changed.join(", ")}` : [],
  ];
  return html`<rect x="${round(x)}" width="${round(width)}" height="${SIZE}"><title>${lines.flat().join("\n")}</title></rect>`;
}

const round = (units: number) => Math.round(units * 10) / 10;
const percent = (units: number) => `${((100 * units) / SIZE).toFixed(2)}%`;
const dayOf = (point?: Point) => point?.run.started_at?.slice(0, 10);

/** Follows the reports' style sheet, and uses its colours. */
export const HISTORY_STYLE = `
.trends { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: .75rem; }
.trend { padding: .6rem .8rem 1.7rem; break-inside: avoid; }
.trend figcaption { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 .75rem; margin-bottom: .8rem; }
.trend figcaption span { color: var(--soft); font-weight: 400; font-variant-numeric: tabular-nums; }
.trend svg { overflow: visible; }
.trend > svg { display: block; width: calc(100% - 2.7rem); height: 7.5rem; margin-left: 2.7rem; }
.trend text { fill: var(--soft); font-size: .72rem; }
.trend path { fill: none; vector-effect: non-scaling-stroke; stroke-linecap: round; stroke-linejoin: round; }
.trend .grid { stroke: var(--line); }
.trend .band { fill: var(--link); opacity: .18; }
.trend .break { stroke: var(--ink); stroke-dasharray: 3 4; }
.trend .course { stroke: var(--link); stroke-width: 1.5; }
.trend .runs { stroke: var(--link); stroke-width: 5; }
.trend rect { fill: var(--ink); opacity: 0; } .trend rect:hover { opacity: .08; }
.history > p { margin-top: .75rem; }
.history details { margin-top: 1rem; } .history summary { font-size: .95rem; }
.history .scroll { max-height: 32rem; } .history td:first-child { white-space: nowrap; }
.history td { vertical-align: baseline; } .history td a { display: inline-block; min-width: 1.5rem; line-height: 1.5rem; }
.history .changed td { border-top: 1px solid var(--line); border-bottom: 2px dashed var(--soft); }
@media screen and (max-width: 50rem) { .trends { grid-template-columns: minmax(0, 1fr); } }
@media print { .history .scroll { max-height: none; } .history summary { break-after: avoid; } .trend figcaption { display: block; } .trend figcaption span { display: block; } }
`;
