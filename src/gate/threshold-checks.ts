import type { Problem } from "../core/problems.ts";
import { describeThreshold, measure, ROUNDING } from "../scoring/measure.ts";
import { type CallsetKey, describeCallset, formatRatio } from "../scoring/rows.ts";
import type { Scores } from "../scoring/scores.ts";
import type { Threshold } from "../scoring/thresholds.ts";
import { isComparable } from "./basis.ts";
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
  /** Why this threshold cannot be judged, when it is on all variants. */
  unscorable?: Problem;
}

export function thresholdChecks(
  threshold: Threshold,
  key: CallsetKey,
  { scores, baselines, unscorable }: Figures,
): Check[] {
  const { min, max_drop, metric, type, stratum = "all" } = threshold;
  const { callset, sample } = key;
  const name = describeThreshold(threshold);
  const what = `${name} of ${describeCallset(key)}`;
  const value = unscorable ?? measure(scores.rows, threshold, callset, sample);
  const figure = { ...key, name, metric, type, stratum };
  const atLeast = { ...figure, requirement: `at least ${min}`, limit: min };
  const noFurther = { ...figure, requirement: `drop of at most ${max_drop}` };
  if (typeof value !== "number") {
    const subjects = [...(min === undefined ? [] : [atLeast]), ...(max_drop === undefined ? [] : [noFurther])];
    return subjects.map((subject) => check({ ...subject, observed: "n/a", value: null }, value));
  }
  const checks: Check[] = [];
  if (min !== undefined) {
    const observed = formatRatio(value, min);
    const cause = problem("gate_below_minimum", `${what} is ${observed}, below the minimum of ${min}.`);
    checks.push(check({ ...atLeast, observed, value }, !(value >= min - ROUNDING) && cause));
  }
  if (max_drop === undefined) return checks;
  const comparable = baselines.filter((it) => isComparable(it.scores, scores, callset, sample));
  for (const baseline of comparable.length > 0 ? comparable : [undefined]) {
    const from = baseline && baselines.length > 1 ? ` from ${baseline.label}` : "";
    const subject = { ...noFurther, requirement: noFurther.requirement + from, value };
    const before = baseline && measure(baseline.scores.rows, threshold, callset, sample);
    if (!baseline || typeof before !== "number") {
      checks.push(check({ ...subject, observed: "no baseline" }, noBaseline(what, baseline)));
      continue;
    }
    const observed = formatChange(before, value, max_drop);
    const message = `${what} fell by ${formatRatio(before - value, max_drop)} from ${baseline.label} (${observed}); ${max_drop} is allowed.`;
    const cause = !(before - value <= max_drop + ROUNDING) && problem("gate_dropped", message);
    checks.push(check({ ...subject, observed, limit: Math.max(0, before - max_drop) }, cause));
  }
  return checks;
}

/** With as many decimals as it takes for the two figures, as printed, to show a change and which side of the limit it is on. */
function formatChange(before: number, value: number, allowed: number): string {
  const reading = (a: number, b: number) => `${Math.abs(a - b) > ROUNDING} ${a - b <= allowed + ROUNDING}`;
  const shown = (digits: number) => reading(Number(before.toFixed(digits)), Number(value.toFixed(digits)));
  let digits = 4;
  while (digits < 12 && shown(digits) !== reading(before, value)) digits++;
  return `${before.toFixed(digits)} → ${value.toFixed(digits)}`;
}

function noBaseline(what: string, baseline?: Baseline): Problem {
  const why = baseline ? `${baseline.label} has no such figure` : "there is no baseline to compare with";
  const hint =
    "Give an earlier run as --baseline, or pin its scores.json as the plan's gate.baseline. In CI, the workflow must have passed on a push of the base commit, or been started by hand there.";
  return problem("gate_baseline_missing", `${what} has a max_drop, and ${why}.`, { hint });
}
