import { digestOf, type Sha256 } from "../core/digest.ts";
import { own } from "../core/text.ts";
import { type Check, check } from "../scoring/checks.ts";
import { problem } from "../scoring/codes.ts";
import { type Basis, type CallsetSummary, differences } from "../scoring/scores.ts";
import type { Policy } from "../scoring/verdict.ts";
import { planChanges } from "./changes.ts";
import { boundInputs, evaluatorJobs, jobInputs, strataOf } from "./jobs.ts";
import type { Plan } from "./schema.ts";

export function pinOf(plan: Plan, id: string): Sha256 {
  return own(plan.inputs, id)?.sha256 as Sha256;
}

function evaluatorInputs(plan: Plan): string[] {
  return Object.keys(plan.inputs).filter((id) => evaluatorJobs(plan).some((job) => jobInputs(plan, job).includes(id)));
}

/** What a plan's scores are measured against. How its comparators run is no part of that. */
export function basisOf(plan: Plan): Basis {
  const { bindings, evaluation } = plan;
  return {
    truth: boundInputs(plan, "truth_vcf").map((id) => pinOf(plan, id)),
    regions: pinOf(plan, bindings.effective_bed),
    reference: pinOf(plan, bindings.reference_fasta),
    method: digestOf({
      ...evaluation,
      strata: Object.fromEntries(strataOf(plan).map(([name, id]) => [name, pinOf(plan, id)])),
      inputs: Object.fromEntries(evaluatorInputs(plan).map((id) => [id, pinOf(plan, id)])),
    }),
  };
}

/** The basis is shared by all callsets. Each one's sample decides, beside it, which of its calls count. */
export function withSamples({ comparators }: Plan, callsets: readonly CallsetSummary[]): CallsetSummary[] {
  return callsets.map((it) => ({ ...it, sample: comparators.find(({ id }) => id === it.callset)?.sample ?? null }));
}

export function policyOf(plan: Plan): Policy {
  const { thresholds = [], must_detect } = plan.gate ?? {};
  return {
    thresholds,
    basis: basisOf(plan),
    callsets: plan.comparators.map(({ id }) => id),
    mustDetect: must_detect === undefined ? undefined : pinOf(plan, must_detect),
  };
}

/** Scores cannot show that they came from easier reads, or from a file in place of a caller. Only the plans can. */
export function departureChecks(policy: Plan, ran: Plan): Check[] {
  const failing = inputsFailedByScores(policy, ran);
  const hint = "If this is meant, a maintainer runs the gate with the changed plan as its policy.";
  return planChanges(policy, ran)
    .filter(({ field, input }) => field === "comparators" || (input !== undefined && !failing.includes(input)))
    .map(({ what }) =>
      check(
        { name: `The run's plan ${what}`, requirement: "as in the policy", observed: "changed" },
        problem("gate_plan_differs", `Compared with the policy, this run's plan ${what}.`, { hint }),
      ),
    );
}

/** The inputs whose change already fails the check of the basis, or that of the must-detect list. */
function inputsFailedByScores(policy: Plan, ran: Plan): string[] {
  const [wanted, actual] = [policyOf(policy), policyOf(ran)];
  const inputs: Record<keyof Basis, string[]> = {
    truth: boundInputs(ran, "truth_vcf"),
    regions: [ran.bindings.effective_bed],
    reference: [ran.bindings.reference_fasta],
    method: [...evaluatorInputs(ran), ...strataOf(ran).map(([, id]) => id)],
  };
  const otherList = wanted.mustDetect && wanted.mustDetect !== actual.mustDetect ? ran.gate?.must_detect : undefined;
  return [
    ...differences(wanted.basis, actual.basis).flatMap((part) => inputs[part]),
    ...(otherList ? [otherList] : []),
  ];
}
