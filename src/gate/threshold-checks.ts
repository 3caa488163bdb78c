import type { Problem } from "../core/problems.ts";
import { findRow, formatRatio, type Row } from "../scoring/rows.ts";
import { differences, type Scores } from "../scoring/scores.ts";
import type { Threshold } from "../scoring/thresholds.ts";
import { type Check, check } from "./checks.ts";
import { problem } from "./codes.ts";

/** 0.99 − 0.98 is a little over 0.01 in binary. */
const ROUNDING = 1e-12;

export interface Baseline {
  /** Names it in a sentence. */
  label: string;
  scores: Scores;
}

/** What thresholds are judged on. */
export interface Figures {
  scores: Scores;
  baselines: readonly Baseline[];
  /** Why no threshold on the type `all` can be judged. */
  unscorable?: Problem;
}

/** A baseline's scores that do not record their sample are taken to have the run's. */
export function hasOtherSample(baseline: Scores, scores: Scores, callset: string): boolean {
  const [before, now] = [baseline, scores].map(({ callsets }) => callsets.find((it) => it.callset === callset)?.sample);
  return before !== undefined && now !== undefined && before !== now;
}

export function isComparable(baseline: Scores, scores: Scores, callset: string): boolean {
  return differences(baseline.basis, scores.basis).length === 0 && !hasOtherSample(baseline, scores, callset);
}

export function describeThreshold({ type, metric, stratum = "all", bound }: Threshold): string {
  const kind = { snv: "SNV", indel: "Indel", all: "Overall" }[type];
  return `${kind} ${metric === "f1" ? "F1" : metric}${stratum === "all" ? "" : ` in ${stratum}`}${bound === "lower" ? " (lower bound)" : ""}`;
}

/** A threshold's figure, or why there is none. */
function measure(rows: readonly Row[], threshold: Threshold, callset: string): number | Problem {
  const { type, metric, stratum = "all", bound } = threshold;
  const row = findRow(rows, { callset, type, stratum });
  const what = `${describeThreshold(threshold)} of ${callset}`;
  if (!row) {
    const hint = "Name a callset, type and stratum that the evaluator reports.";
    return problem("gate_row_missing", `${what} is not among the scores.`, { hint });
  }
  if (row.tp + row.fn === 0) {
    const hint = "Check the truth, its filters and the regions.";
    return problem("gate_no_truth", `${what} cannot be judged: there is no truth variant of that kind.`, { hint });
  }
  const value = bound === "lower" ? (metric === "f1" ? null : row[`${metric}_low`]) : row[metric];
  const why = row.fp === null ? "this stratum has recall only" : "there is no call of that kind";
  return value ?? problem("gate_undefined", `${what} is NaN: ${why}.`);
}

export function thresholdChecks(
  threshold: Threshold,
  callset: string,
  { scores, baselines, unscorable }: Figures,
): Check[] {
  const { min, max_drop, metric } = threshold;
  const name = describeThreshold(threshold);
  const value = (threshold.type === "all" && unscorable) || measure(scores.rows, threshold, callset);
  const atLeast = { callset, name, metric, requirement: `at least ${min}` };
  const noFurther = { callset, name, metric, requirement: `drop of at most ${max_drop}` };
  if (typeof value !== "number") {
    const subjects = [...(min === undefined ? [] : [atLeast]), ...(max_drop === undefined ? [] : [noFurther])];
    return subjects.map((subject) => check({ ...subject, observed: "n/a", value: null }, value));
  }
  const checks: Check[] = [];
  if (min !== undefined) {
    const observed = formatRatio(value, min);
    const cause = problem("gate_below_minimum", `${name} of ${callset} is ${observed}, below the minimum of ${min}.`);
    checks.push(check({ ...atLeast, observed, value }, !(value >= min - ROUNDING) && cause));
  }
  if (max_drop === undefined) return checks;
  const comparable = baselines.filter((it) => isComparable(it.scores, scores, callset));
  for (const baseline of comparable.length > 0 ? comparable : [undefined]) {
    const before = baseline && measure(baseline.scores.rows, threshold, callset);
    if (!baseline || typeof before !== "number") {
      checks.push(
        check({ ...noFurther, observed: "no baseline", value }, noBaseline(`${name} of ${callset}`, baseline)),
      );
      continue;
    }
    const observed = `${formatRatio(before)} → ${formatRatio(value)}`;
    const message = `${name} of ${callset} fell by ${formatRatio(before - value, max_drop)} from ${baseline.label} (${observed}); ${max_drop} is allowed.`;
    checks.push(
      check(
        { ...noFurther, observed, value },
        !(before - value <= max_drop + ROUNDING) && problem("gate_dropped", message),
      ),
    );
  }
  return checks;
}

function noBaseline(what: string, baseline?: Baseline): Problem {
  const why = baseline ? `${baseline.label} has no such figure` : "there is no baseline to compare with";
  const hint =
    "Give an earlier run as --baseline, or pin its scores.json as the plan's gate.baseline. In CI, run the workflow on a push of the base commit.";
  return problem("gate_baseline_missing", `${what} has a max_drop, and ${why}.`, { hint });
}
