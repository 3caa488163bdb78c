import { plural } from "../core/text.ts";
import type { History, PastRun } from "../gate/history/history.ts";
import { byPlan, type PlanHistory, type Series } from "../gate/history/series.ts";
import { POOL } from "../scoring/bins.ts";
import { describeThreshold } from "../scoring/measure.ts";
import { describeCallset, type Row } from "../scoring/rows.ts";
import { ESTIMATES, type Metric } from "./figures.ts";
import type { Block, Report } from "./model.ts";
import { table } from "./table.ts";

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
  const figures = runs.slice(-RECENT).flatMap((run) => totals(run).map((row) => ({ ...row, run })));
  const title = runs.length > RECENT ? `${name}: the newest ${RECENT} of ${plural(runs.length, "run")}` : name;
  return table(title, figures, {
    "Started (UTC)": (it) => dateOf(it.run),
    Commit: (it) => commitOf(it.run),
    Callset: (it) => `${describeCallset(it)}${it.type === "all" ? "" : `, ${it.type}`}`,
    ...ESTIMATES,
    Changed: (it) => changesOf(it.run),
  });
}
