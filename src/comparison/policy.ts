import { digestOf, type Sha256 } from "../core/digest.ts";
import { own } from "../core/text.ts";
import type { Basis } from "../scoring/scores.ts";
import type { Policy } from "../scoring/verdict.ts";
import { boundInputs, evaluatorJobs, jobInputs, strataOf } from "./jobs.ts";
import type { Plan } from "./schema.ts";

export function pinOf(plan: Plan, id: string): Sha256 {
  return own(plan.inputs, id)?.sha256 as Sha256;
}

/** What a plan's scores are measured against. How its comparators run is no part of that. */
export function basisOf(plan: Plan): Basis {
  const { bindings, evaluation } = plan;
  const named = Object.keys(plan.inputs).filter((id) =>
    evaluatorJobs(plan).some((job) => jobInputs(plan, job).includes(id)),
  );
  return {
    truth: boundInputs(plan, "truth_vcf").map((id) => pinOf(plan, id)),
    regions: pinOf(plan, bindings.effective_bed),
    reference: pinOf(plan, bindings.reference_fasta),
    method: digestOf({
      ...evaluation,
      strata: Object.fromEntries(strataOf(plan).map(([name, id]) => [name, pinOf(plan, id)])),
      inputs: Object.fromEntries(named.map((id) => [id, pinOf(plan, id)])),
    }),
  };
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
