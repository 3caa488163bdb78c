import { basisOf, evaluatorInputs, pinOf } from "../../comparison/evaluation/policy.ts";
import { boundInputs, regionInputs, strataOf } from "../../comparison/plan/bindings.ts";
import { samplePlans } from "../../comparison/plan/samples.ts";
import type { Plan } from "../../comparison/plan/schema.ts";
import { describeThreshold } from "../../scoring/measure.ts";
import { type Basis, differences } from "../../scoring/scores.ts";
import { LEFT_OUT_MEASURES, type ThresholdFields } from "../../scoring/thresholds.ts";
import { basesOf } from "../basis.ts";
import { type Check, check } from "../checks.ts";
import { problem } from "../codes.ts";
import { planChanges } from "./plan-changes.ts";

/** Fields that name a plan or its keys, and decide no score. */
const LABELS = ["schema", "run_id", "assembly", "lockbox"];
/** Fields that the check of the basis and `looseningChecks` answer for. */
const CHECKED_ELSEWHERE = ["evaluation", "reference_contigs", "gate"];

/** A threshold that leaves one of these out holds for all. */
const SCOPES = ["callset", "sample", "group"] as const;

const HINT = "If this is meant, a maintainer runs the gate with the changed plan as its policy.";

/** Scores cannot show that they came from easier reads, or from a file in place of a caller. Only the plans can. */
export function departureChecks(policy: Plan, ran: Plan): Check[] {
  const failing = inputsFailedByScores(policy, ran);
  const excused = [...LABELS, ...CHECKED_ELSEWHERE, ...(ran.data === "public" ? [] : ["data"])];
  return planChanges(policy, ran)
    .filter(({ field, input }) => (input === undefined ? !excused.includes(field) : !failing.includes(input)))
    .map(({ what }) => departure(what, HINT));
}

/** The policy judges this run either way. But once merged, the run's own gate is the policy of the next. */
export function looseningChecks(policy: Plan, ran: Plan): Check[] {
  const [wanted, own] = [policy.gate, ran.gate];
  const lowered = (wanted?.thresholds ?? []).filter((threshold) => !isKept(threshold, own?.thresholds ?? []));
  const raised = LEFT_OUT_MEASURES.filter(
    (it) => (own?.max_left_out?.[it] ?? Infinity) > (wanted?.max_left_out?.[it] ?? Infinity),
  );
  const baselineOf = ({ gate, inputs }: Plan) => gate?.baseline && inputs[gate.baseline]?.sha256;
  return [
    ...lowered.map((it) => `lowers or drops the threshold "${describeThreshold(it)}"`),
    ...raised.map((it) => `raises or drops \`max_left_out.${it}\``),
    ...(own?.unscorable_truth && !wanted?.unscorable_truth ? ["leaves out truth variants that cannot be scored"] : []),
    ...(wanted?.baseline && baselineOf(policy) !== baselineOf(ran) ? ["drops or replaces the pinned baseline"] : []),
  ].map((what) => departure(what, `${HINT} To judge an old run by newer thresholds, add --ignore-own-gate.`));
}

/** Whether a run that passes all of `others` is sure to pass `wanted`. */
function isKept(wanted: ThresholdFields, others: readonly ThresholdFields[]): boolean {
  const figure = ({ type, metric, stratum = "all", bound = "point" }: ThresholdFields) =>
    String([type, metric, stratum, bound]);
  const alike = others.filter(
    (it) => figure(it) === figure(wanted) && SCOPES.every((scope) => (it[scope] ?? wanted[scope]) === wanted[scope]),
  );
  return (
    alike.some(({ min = -1 }) => min >= (wanted.min ?? -1)) &&
    alike.some(({ max = Infinity }) => max <= (wanted.max ?? Infinity)) &&
    alike.some(({ max_drop = Infinity }) => max_drop <= (wanted.max_drop ?? Infinity))
  );
}

function departure(what: string, hint: string): Check {
  return check(
    { name: `The run's plan ${what}`, requirement: "as in the policy", observed: "changed" },
    problem("gate_plan_differs", `Compared with the policy, this run's plan ${what}.`, { hint }),
  );
}

/** The inputs whose change already fails the check of the basis, or that of the must-detect list. */
function inputsFailedByScores(policy: Plan, ran: Plan): string[] {
  const wanted = basesOf(policy);
  return samplePlans(ran).flatMap((view) => {
    const fixed = wanted.find(({ sample }) => sample === view.sample?.id);
    if (!fixed) return [];
    const inputs: Record<keyof Basis, string[]> = {
      truth: boundInputs(view, "truth_vcf"),
      regions: regionInputs(view),
      reference: [view.bindings.reference_fasta],
      method: [...evaluatorInputs(view), ...strataOf(view).map(({ input }) => input)],
    };
    const list = view.gate?.must_detect;
    return [
      ...differences(fixed.basis, basisOf(view)).flatMap((part) => inputs[part]),
      ...(list && fixed.must_detect && fixed.must_detect !== pinOf(view, list) ? [list] : []),
    ];
  });
}
