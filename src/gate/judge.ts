import type { Plan } from "../comparison/plan/schema.ts";
import type { Sha256 } from "../core/digest.ts";
import { plural } from "../core/text.ts";
import { POOL } from "../scoring/bins.ts";
import { type CallsetKey, describeCallset, findRow, type Row } from "../scoring/rows.ts";
import { type Scores, samplesOf } from "../scoring/scores.ts";
import type { GateThreshold, LeftOutBound, ThresholdFields } from "../scoring/thresholds.ts";
import { basesOf, basisDifferences, hasOtherColumn, type SampleBasis, type SampleFacts, samplesIn } from "./basis.ts";
import { type Check, check } from "./checks.ts";
import { problem } from "./codes.ts";
import { leftOutChecks, unscorableProblem } from "./omission-checks.ts";
import { agreementChecks, detectionLimitCheck } from "./study-checks.ts";
import { type Baseline, thresholdChecks } from "./threshold-checks.ts";

/** What was fixed before the run. */
export interface Policy {
  thresholds: readonly GateThreshold[];
  samples: readonly SampleBasis[];
  callsets: readonly string[];
  maxLeftOut?: LeftOutBound;
  leavesOutUnscorable?: boolean;
}

export function policyOf(plan: Plan): Policy {
  const { thresholds = [], max_left_out, unscorable_truth } = plan.gate ?? {};
  return {
    thresholds,
    samples: basesOf(plan),
    callsets: plan.comparators.map(({ id }) => id),
    maxLeftOut: max_left_out,
    leavesOutUnscorable: unscorable_truth === "leave_out",
  };
}

/** Every check of a gate, which passes only when all do. A check that cannot be made fails. */
export function judge(policy: Policy, scores: Scores, baselines: readonly Baseline[] = []): Check[] {
  const { thresholds } = policy;
  const scored = samplesOf(scores);
  const callsets = [
    ...new Set([...policy.callsets, ...scored.flatMap(({ callsets }) => callsets.map((it) => it.callset))]),
  ];
  const samples = [...new Set([...policy.samples, ...scored].map(({ sample }) => sample))];
  if (samples.some(Boolean)) samples.push(POOL);
  const keys = samples.flatMap((sample) => callsets.map((callset) => ({ sample, callset })));
  function checksOf(threshold: GateThreshold, key: CallsetKey): Check[] {
    if (threshold.metric === "agreement") return agreementChecks(threshold, key.callset, scores);
    const onAll = ["all", "sv"].includes(threshold.type) && !policy.leavesOutUnscorable;
    const unscorable = onAll ? samplesIn(scores, key.sample).map(unscorableProblem).find(Boolean) : undefined;
    return threshold.metric === "detection_limit"
      ? [detectionLimitCheck(threshold, key, scores, unscorable)]
      : thresholdChecks(threshold, key, { scores, baselines, unscorable });
  }
  return [
    ...(thresholds.length === 0 ? [noThresholds()] : []),
    ...basisChecks("gate_policy_differs", "the policy", basisDifferences(policy.samples, scored)),
    ...baselines.flatMap(({ label, scores: earlier }) =>
      basisChecks("gate_baseline_differs", label, baselineDifferences(thresholds, callsets, earlier, scores)),
    ),
    ...scored.flatMap((it) => leftOutChecks(policy.maxLeftOut ?? {}, it)),
    ...keys.flatMap((key) => {
      const list = policy.samples.find(({ sample }) => sample === key.sample)?.must_detect;
      return [
        ...emptinessChecks(scores.rows, key),
        ...thresholds.filter((it) => covers(it, key)).flatMap((it) => checksOf(it, key)),
        ...(list ? [detectionCheck(list, samplesIn(scores, key.sample)[0], key)] : []),
      ];
    }),
    // A threshold that names what neither the policy nor the scores have finds no figure, and so fails.
    ...thresholds
      .filter((it) => !keys.some((key) => covers(it, key)))
      .flatMap((it) => {
        const { sample = samples.at(-1), callset }: ThresholdFields = it;
        return (callset ? [callset] : callsets).flatMap((name) => checksOf(it, { sample, callset: name }));
      }),
  ];
}

/** Agreement is of no one sample, so it is judged with the pool. */
function covers({ metric, sample, callset }: ThresholdFields, key: CallsetKey): boolean {
  const wanted = metric === "agreement" ? POOL : sample;
  return (callset ?? key.callset) === key.callset && (wanted ?? key.sample) === key.sample;
}

/** Without a `max_drop`, a baseline only tells which variants were lost, and another method can tell that. */
function baselineDifferences(
  thresholds: readonly ThresholdFields[],
  callsets: string[],
  earlier: Scores,
  scores: Scores,
) {
  const [before, now] = [samplesOf(earlier), samplesOf(scores)];
  const drops = thresholds.filter(({ max_drop }) => max_drop !== undefined);
  const compared = callsets.filter((callset) => drops.some((it) => (it.callset ?? callset) === callset));
  return [
    ...basisDifferences(before, now).filter((part) => drops.length > 0 || part !== "method"),
    ...compared.filter((it) => hasOtherColumn(before, now, it)).map((it) => `sample of ${it}`),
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
function emptinessChecks(rows: readonly Row[], key: CallsetKey): Check[] {
  const total = findRow(rows, { ...key, type: "all", stratum: "all" });
  if (!total || total.fp === null || total.precision !== null) return [];
  const message = `${describeCallset(key)} has no call in the regions, so its precision is NaN and nothing was found.`;
  const hint = "Check the caller's output, its FILTER values, the sample and the contig names.";
  const subject = { ...key, name: "Calls", requirement: "at least one", observed: "none" };
  return [check(subject, problem("gate_no_calls", message, { hint }))];
}

function detectionCheck(list: Sha256, scores: SampleFacts | undefined, key: CallsetKey): Check {
  const subject = { ...key, name: "Must-detect variants", requirement: "all found" };
  const found = scores?.must_detect === list && scores.callsets.find((it) => it.callset === key.callset)?.must_detect;
  if (!found || found.listed === 0) {
    const message = found
      ? "The must-detect list holds no variant."
      : `${describeCallset(key)} was not checked for this must-detect list.`;
    return check({ ...subject, observed: "not checked" }, problem("gate_must_detect_unchecked", message));
  }
  const { listed, missed } = found;
  const cause = problem(
    "gate_not_detected",
    `${describeCallset(key)} misses ${missed} of the ${plural(listed, "variant")} that must be detected.`,
  );
  return check({ ...subject, observed: `${listed - missed} of ${listed}` }, missed > 0 && cause);
}
