import { groupsOf } from "../../core/groups.ts";
import { POOL } from "../../scoring/bins.ts";
import type { CallsetKey, Row } from "../../scoring/rows.ts";
import type { PastRun } from "./history.ts";

export interface Point {
  run: PastRun;
  /** Absent where the run has the callset, and not this type or stratum. */
  row?: Row;
  /** What changed since the point before, so that no line joins the two. */
  changed?: string[];
}

/** One type of variant in one stratum, with a point for each of its callset's runs. */
export interface Series extends Pick<Row, "type" | "stratum"> {
  points: Point[];
}

export interface CallsetHistory extends CallsetKey {
  series: Series[];
}

export interface PlanHistory {
  name: string;
  /** Oldest first. */
  runs: PastRun[];
  /** Of the dated runs. The pool comes before the samples. */
  callsets: CallsetHistory[];
}

/** The series of the whole regions, of the strata that thresholds name, and of `strata`. */
export function byPlan(all: readonly PastRun[], strata: readonly string[] = []): PlanHistory[] {
  return groupsOf(all, ({ run_id, job }) => [run_id, job]).map((runs) => {
    const [{ run_id, job }] = runs;
    const shown = new Set([...runs.flatMap((it) => it.strata), ...strata]);
    const figures = runs.flatMap((run) =>
      run.started_at ? run.rows.flatMap((row) => (shown.has(row.stratum) ? [{ run, row }] : [])) : [],
    );
    const callsets = groupsOf(figures, ({ row }) => [row.sample, row.callset])
      .map(callsetHistory)
      .sort((a, b) => Number(b.sample === POOL) - Number(a.sample === POOL));
    return { name: job ? `${run_id} (${job})` : run_id, runs, callsets };
  });
}

type Figure = { run: PastRun; row: Row };

function callsetHistory(figures: [Figure, ...Figure[]]): CallsetHistory {
  const { sample, callset } = figures[0].row;
  const places = [...new Set(figures.map(({ run }) => run))].map((run) => ({
    run,
    changed: run.breaks.find((it) => it.sample === sample && it.callset === callset)?.changed,
  }));
  const series = groupsOf(figures, ({ row }) => [row.type, row.stratum])
    .filter((alike) => alike.some(({ row }) => row.recall !== null || row.precision !== null))
    .map((alike) => {
      const rows = new Map(alike.map(({ run, row }) => [run, row]));
      const { type, stratum } = alike[0].row;
      return { type, stratum, points: places.map((it) => ({ ...it, row: rows.get(it.run) })) };
    });
  return { sample, callset, series };
}
