import { basisOf, pinOf } from "../comparison/evaluation/policy.ts";
import type { Plan } from "../comparison/plan/schema.ts";
import type { Sha256 } from "../core/digest.ts";
import { plural } from "../core/text.ts";
import { findRow, type Row } from "../scoring/rows.ts";
import { type Basis, differences, type Scores } from "../scoring/scores.ts";
import type { LeftOutBound, Threshold } from "../scoring/thresholds.ts";
import { type Check, check } from "./checks.ts";
import { problem } from "./codes.ts";
import { leftOutChecks, unscorableProblem } from "./omission-checks.ts";
import { type Baseline, hasOtherSample, thresholdChecks } from "./threshold-checks.ts";

/** What was fixed before the run. */
export interface Policy {
  thresholds: readonly Threshold[];
  basis: Basis;
  callsets: readonly string[];
  mustDetect?: Sha256;
  maxLeftOut?: LeftOutBound;
  leavesOutUnscorable?: boolean;
}

export function policyOf(plan: Plan): Policy {
  const { thresholds = [], must_detect, max_left_out, unscorable_truth } = plan.gate ?? {};
  return {
    thresholds,
    basis: basisOf(plan),
    callsets: plan.comparators.map(({ id }) => id),
    mustDetect: must_detect === undefined ? undefined : pinOf(plan, must_detect),
    maxLeftOut: max_left_out,
    leavesOutUnscorable: unscorable_truth === "leave_out",
  };
}

/** Every check of a gate, which passes only when all do. A check that cannot be made fails. */
export function judge(policy: Policy, scores: Scores, baselines: readonly Baseline[] = []): Check[] {
  const { thresholds } = policy;
  const callsets = [...new Set([...policy.callsets, ...scores.callsets.map(({ callset }) => callset)])];
  const figures = { scores, baselines, unscorable: policy.leavesOutUnscorable ? undefined : unscorableProblem(scores) };
  const drops = thresholds.filter(({ max_drop }) => max_drop !== undefined);
  const compared = callsets.filter((callset) => drops.some((it) => (it.callset ?? callset) === callset));
  return [
    ...(thresholds.length === 0 ? [noThresholds()] : []),
    ...basisChecks("gate_policy_differs", "the policy", differences(policy.basis, scores.basis)),
    ...baselines.flatMap(({ label, scores: earlier }) =>
      basisChecks("gate_baseline_differs", label, [
        ...differences(earlier.basis, scores.basis).filter((part) => drops.length > 0 || part !== "method"),
        ...compared.filter((it) => hasOtherSample(earlier, scores, it)).map((it) => `sample of ${it}`),
      ]),
    ),
    ...leftOutChecks(policy.maxLeftOut ?? {}, scores.left_out),
    ...callsets.flatMap((callset) => [
      ...emptinessChecks(scores.rows, callset),
      ...thresholds
        .filter((threshold) => (threshold.callset ?? callset) === callset)
        .flatMap((threshold) => thresholdChecks(threshold, callset, figures)),
      ...(policy.mustDetect ? [detectionCheck(policy.mustDetect, scores, callset)] : []),
    ]),
    ...thresholds.flatMap((it) =>
      it.callset && !callsets.includes(it.callset) ? thresholdChecks(it, it.callset, figures) : [],
    ),
  ];
}

function noThresholds(): Check {
  const hint = 'Add to the plan: "gate": {"thresholds": [{"type": "snv", "metric": "recall", "min": 0.99}]}';
  const cause = problem("gate_no_thresholds", "The plan has no threshold, so there is nothing to pass.", { hint });
  return check({ name: "Thresholds", requirement: "at least one", observed: "none" }, cause);
}

function basisChecks(code: "gate_policy_differs" | "gate_baseline_differs", label: string, parts: string[]): Check[] {
  if (parts.length === 0) return [];
  const message = `This run and ${label} differ in their ${parts.join(" and ")}, so their scores mean different things.`;
  const hint = "Score both against the same files, with the same evaluator and options.";
  const subject = { name: `Basis of ${label}`, requirement: "the same", observed: `other ${parts.join(", ")}` };
  return [check(subject, problem(code, message, { hint }))];
}

/** An evaluator that was given the wrong sample or contig names counts nothing, and still exits with 0. */
function emptinessChecks(rows: readonly Row[], callset: string): Check[] {
  const total = findRow(rows, { callset, type: "all", stratum: "all" });
  if (!total || total.fp === null || total.precision !== null) return [];
  const message = `${callset} has no call in the regions, so its precision is NaN and nothing was found.`;
  const hint = "Check the caller's output, its FILTER values, the sample and the contig names.";
  return [
    check(
      { callset, name: "Calls", requirement: "at least one", observed: "none" },
      problem("gate_no_calls", message, { hint }),
    ),
  ];
}

function detectionCheck(list: Sha256, scores: Scores, callset: string): Check {
  const subject = { callset, name: "Must-detect variants", requirement: "all found" };
  const found = scores.must_detect === list && scores.callsets.find((it) => it.callset === callset)?.must_detect;
  if (!found || found.listed === 0) {
    const message = found
      ? "The must-detect list holds no variant."
      : `${callset} was not checked for this must-detect list.`;
    return check({ ...subject, observed: "not checked" }, problem("gate_must_detect_unchecked", message));
  }
  const { listed, missed } = found;
  const cause = problem(
    "gate_not_detected",
    `${callset} misses ${missed} of the ${plural(listed, "variant")} that must be detected.`,
  );
  return check({ ...subject, observed: `${listed - missed} of ${listed}` }, missed > 0 && cause);
}
