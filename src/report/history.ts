import { plural } from "../core/text.ts";
import type { History, PastRun } from "../gate/history/history.ts";
import { byPlan, type PlanHistory, type Series } from "../gate/history/series.ts";
import { describeThreshold } from "../scoring/measure.ts";
import { describeCallset, formatRatio, POOL, type Row } from "../scoring/rows.ts";
import type { Block, Report } from "./model.ts";

export const METRICS = ["recall", "precision", "f1"] as const;
export type Metric = (typeof METRICS)[number];

/** A terminal and a job summary get the newest runs, and the page gets all. */
const RECENT = 10;

export const describeSeries = ({ type, stratum }: Series, metric: Metric): string =>
  describeThreshold({ type, stratum, metric });

export function dateOf({ started_at }: PastRun): string {
  return started_at?.slice(0, 16).replace("T", " ") ?? "not recorded";
}

export function commitOf({ commit, clean }: PastRun): string {
  return commit ? `${commit.slice(0, 7)}${clean === false ? " with edits" : ""}` : "";
}

export function changesOf({ breaks }: PastRun): string {
  return [...new Set(breaks.flatMap(({ changed }) => changed))].join(", ");
}

/** F1 has none. */
export function intervalOf(row: Row, metric: Metric): [low: number, high: number] | undefined {
  const [low, high] = metric === "f1" ? [null, null] : [row[`${metric}_low`], row[`${metric}_high`]];
  return low === null || high === null ? undefined : [low, high];
}

export function formatFigure(row: Row | undefined, metric: Metric): string {
  const interval = row && intervalOf(row, metric)?.map((it) => it.toFixed(4));
  return `${formatRatio(row?.[metric] ?? null)}${interval ? ` (${interval.join("–")})` : ""}`;
}

export function historyTitle({ runs }: History): string {
  const days = new Set(
    [runs.find((it) => it.started_at), runs.at(-1)].flatMap((it) => it?.started_at?.slice(0, 10) ?? []),
  );
  return [`The accuracy of ${plural(runs.length, "run")}`, [...days].join(" to ")].filter(Boolean).join(", ");
}

export function historyReport(history: History): Report {
  return {
    outcome: history.unverified > 0 ? "fail" : "neutral",
    title: historyTitle(history),
    blocks: byPlan(history.runs).map(recentRuns),
  };
}

/** Over all of a run's variants and samples. */
function recentRuns({ name, runs }: PlanHistory): Block {
  const isTotal = ({ type, stratum, sample = POOL }: Row) => type === "all" && stratum === "all" && sample === POOL;
  const totals = ({ rows }: PastRun) =>
    rows.some(isTotal) ? rows.filter(isTotal) : rows.filter((it) => it.stratum === "all");
  return {
    kind: "table",
    title: runs.length > RECENT ? `${name}: the newest ${RECENT} of ${plural(runs.length, "run")}` : name,
    columns: [
      ...["Started (UTC)", "Commit", "Callset"].map((label) => ({ label })),
      ...["Recall (95%)", "Precision (95%)"].map((label) => ({ label, numeric: true })),
      { label: "Changed" },
    ],
    rows: runs
      .slice(-RECENT)
      .flatMap((run) =>
        totals(run).map((row) => [
          dateOf(run),
          commitOf(run),
          `${describeCallset(row)}${row.type === "all" ? "" : `, ${row.type}`}`,
          formatFigure(row, "recall"),
          formatFigure(row, "precision"),
          changesOf(run),
        ]),
      ),
  };
}
