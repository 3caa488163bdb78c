import { plural, shortDigest } from "../core/text.ts";
import type { History, PastRun } from "../gate/history/history.ts";
import { byPlan, type CallsetHistory, type PlanHistory } from "../gate/history/series.ts";
import { POOL } from "../scoring/bins.ts";
import { describeCallset, type Row } from "../scoring/rows.ts";
import { formatFigure, METRICS, type Metric } from "./figures.ts";
import { changesOf, commitOf, dateOf, historyTitle } from "./history.ts";
import { HISTORY_STYLE, seriesPlot } from "./history-plot.ts";
import { blocksHtml, renderPage, reportHtml } from "./html.ts";
import { type Content, type Html, html } from "./markup.ts";
import { type Columns, numeric, table } from "./table.ts";

/** The figures of older runs are in the plots and in the JSON. */
const TABULATED_RUNS = 30;

/** One self-contained page. */
export function renderHistory(history: History, strata: readonly string[]): string {
  const title = historyTitle(history);
  const header = reportHtml({ outcome: history.unverified > 0 ? "fail" : "neutral", title, blocks: [] });
  return renderPage(title, [header, historyHtml(history, strata)], HISTORY_STYLE);
}

/** It holds only aggregates, and no path: what does not verify is counted, and not named. */
export function historyHtml({ runs, unverified }: History, strata: readonly string[] = []): Html {
  const leftOut = `Left out because they do not verify: ${plural(unverified, "folder or line", "folders or lines")}.`;
  return html`<div class="history">${unverified > 0 && html`<p><strong>${leftOut}</strong></p>`}
<p>Runs are evenly spaced, oldest first, and the figure above a plot is the newest. A band is the 95% interval, which F1 lacks. A dashed line marks a change of the truth, the regions or the method: figures on its two sides cannot be compared.</p>
${byPlan(runs, strata).map(planHtml)}</div>`;
}

function planHtml({ name, runs, callsets }: PlanHistory): Html {
  return html`<section><h2>${name}</h2>${callsets.map(callsetHtml)}
<details open><summary>${plural(runs.length, "run")}, newest first</summary>${runsTable(runs)}</details>
${undatedFigures(runs)}</section>\n`;
}

function callsetHtml(history: CallsetHistory): Html {
  const { sample = POOL, series } = history;
  const plots = series.map((it) => METRICS.map((metric) => seriesPlot(it, metric)));
  return html`<details${sample === POOL && html` open`}><summary>${describeCallset(history)}</summary>
<div class="trends">${plots}</div>${figuresOf(history)}</details>\n`;
}

function figuresOf({ series }: CallsetHistory): Html {
  const points = series.flatMap(({ type, stratum, points }) =>
    points
      .slice(-TABULATED_RUNS)
      .map((it) => ({ ...it, name: `${type}, ${stratum}` }))
      .reverse(),
  );
  const cut = series.some(({ points }) => points.length > TABULATED_RUNS);
  return figuresTable(cut ? `The figures of the newest ${TABULATED_RUNS} runs` : "The figures", points, {
    "Type and stratum": (it) => it.name,
    "Started (UTC)": (it) => dateOf(it.run),
    Commit: (it) => commitOf(it.run),
  });
}

function undatedFigures(runs: readonly PastRun[]): Html {
  const totals = runs
    .filter(({ started_at }) => started_at === null)
    .flatMap((run) => run.rows.filter(({ stratum }) => stratum === "all").map((row) => ({ run, row })));
  return figuresTable("The figures of runs with no date, which are in no plot", totals, {
    Manifest: (it) => shortDigest(it.run.manifest_digest),
    Callset: (it) => describeCallset(it.row),
    Type: (it) => it.row.type,
  });
}

function figuresTable<Item extends { row?: Row }>(title: string, items: Item[], labels: Columns<Item>): Html {
  const figure = (metric: Metric) => numeric(({ row }: Item) => formatFigure(row, metric));
  const figures = { "Recall (95% CI)": figure("recall"), "Precision (95% CI)": figure("precision"), F1: figure("f1") };
  return blocksHtml({ ...table(title, items, { ...labels, ...figures }), appendix: true });
}

function runsTable(runs: readonly PastRun[]): Html {
  const labels = ["Started (UTC)", "Commit", "Changed since the run before", "Evaluator", "Read from", "Manifest"];
  const rows = runs.toReversed().map((run) => {
    const { repository, commit, ci_run, evaluator, source, breaks } = run;
    const cells = [
      link(ci_run, dateOf(run)),
      link(repository && commit && `${repository}/commit/${commit}`, commitOf(run)),
      changesOf(run),
      evaluator,
      source,
      html`<code>${shortDigest(run.manifest_digest)}</code>`,
    ];
    return html`<tr${breaks.length > 0 && html` class="changed"`}>${cells.map((it, at) => html`<td data-label="${labels[at]}">${it}</td>`)}</tr>\n`;
  });
  const head = labels.map((label) => html`<th scope="col">${label}</th>`);
  return html`<div class="scroll wide" tabindex="0"><table><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table></div>`;
}

/** The schema of a run's provenance admits only web addresses. */
function link(address: string | undefined, text: string): Content {
  return address ? html`<a href="${address}">${text}</a>` : text;
}
