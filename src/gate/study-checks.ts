import type { Problem } from "../core/problems.ts";
import { problem as scoringProblem } from "../scoring/codes.ts";
import { describeThreshold, ROUNDING } from "../scoring/measure.ts";
import { type CallsetKey, describeCallset, formatRatio } from "../scoring/rows.ts";
import type { Scores } from "../scoring/scores.ts";
import { detectionLimits } from "../scoring/statistics/detection-limit.ts";
import type { AgreementThreshold, DetectionThreshold } from "../scoring/thresholds.ts";
import { type Check, check } from "./checks.ts";
import { problem } from "./codes.ts";

/** One check for each pair of replicates that the threshold covers, and a failed one when there is no such pair. */
export function agreementChecks(threshold: AgreementThreshold, callset: string, scores: Scores): Check[] {
  const { type, metric, min, group, bound } = threshold;
  const name = describeThreshold(threshold);
  const subject = { callset, group, name, metric, requirement: `at least ${min}`, limit: min };
  const pairs = ("samples" in scores ? scores.agreement : []).filter(
    (it) => it.callset === callset && it.type === type && (group ?? it.group) === it.group,
  );
  if (pairs.length === 0) {
    const hint = "Give two or more samples the same `group`, and name a type that the evaluator reports.";
    const cause = scoringProblem("gate_row_missing", `${name} of ${callset} is not among the scores.`, { hint });
    return [check({ ...subject, observed: "n/a", value: null }, cause)];
  }
  return pairs.map((pair) => {
    const value = bound === "lower" ? pair.agreement_low : pair.agreement;
    const [observed, between] = [formatRatio(value, min), `between ${pair.samples.join(" and ")}`];
    const what = `${name} of ${callset} ${between}`;
    return check(
      { ...subject, group: pair.group, name: `${name} ${between}`, observed, value },
      value === null
        ? scoringProblem("gate_undefined", `${what} is NaN: neither has such a call in the regions that they share.`)
        : value < min - ROUNDING &&
            problem("gate_below_minimum", `${what} is ${observed}, below the minimum of ${min}.`),
    );
  });
}

export function detectionLimitCheck(
  threshold: DetectionThreshold,
  key: CallsetKey,
  { rows }: Scores,
  unscorable?: Problem,
): Check {
  const { type, metric, max } = threshold;
  const name = describeThreshold(threshold);
  const what = `${name} of ${describeCallset(key)}`;
  const subject = { ...key, name, metric, requirement: `at most ${max}`, limit: max };
  const [limit] = detectionLimits(
    rows.filter((row) => row.sample === key.sample && row.callset === key.callset && row.type === type),
  );
  if (unscorable || !limit) {
    const hint = "It needs `af_field` in the evaluation, and truth variants of that type.";
    const missing = scoringProblem("gate_row_missing", `${what} is not among the scores.`, { hint });
    return check({ ...subject, observed: "n/a", value: null }, unscorable ?? missing);
  }
  const { fraction: value } = limit;
  const observed = value === null ? "not reached" : String(value);
  const hint = "Every bin from there up needs a lower bound of recall of 0.95, which takes 72 truth variants or more.";
  return check(
    { ...subject, observed, value },
    (value === null || value > max) &&
      problem("gate_above_maximum", `${what} is ${observed}; at most ${max} is allowed.`, { hint }),
  );
}
