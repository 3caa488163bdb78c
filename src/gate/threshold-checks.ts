import type { Problem } from "../core/problems.ts";
import { describeThreshold, measure, ROUNDING } from "../scoring/measure.ts";
import { formatRatio } from "../scoring/rows.ts";
import { differences, type Scores } from "../scoring/scores.ts";
import type { Threshold } from "../scoring/thresholds.ts";
import { type Check, check } from "./checks.ts";
import { problem } from "./codes.ts";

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

export function thresholdChecks(
  threshold: Threshold,
  callset: string,
  { scores, baselines, unscorable }: Figures,
): Check[] {
  const { min, max_drop, metric } = threshold;
  const name = describeThreshold(threshold);
  const value = (["all", "sv"].includes(threshold.type) && unscorable) || measure(scores.rows, threshold, callset);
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
    "Give an earlier run as --baseline, or pin its scores.json as the plan's gate.baseline. In CI, the workflow must have passed on a push of the base commit, or been started by hand there.";
  return problem("gate_baseline_missing", `${what} has a max_drop, and ${why}.`, { hint });
}
