import { ok } from "node:assert";
import { canonicalJson, digestOf, type Sha256, sha256 } from "../../core/digest.ts";
import { own } from "../../core/text.ts";
import type { Basis, CallsetSummary } from "../../scoring/scores.ts";
import { type Bound, boundInputs, regionInputs, strataOf } from "../plan/bindings.ts";
import { evaluatorCommands } from "../plan/commands.ts";
import { type SamplePlan, samplePlans } from "../plan/samples.ts";
import type { Plan } from "../plan/schema.ts";

export function pinOf(plan: Plan, id: string): Sha256 {
  const input = own(plan.inputs, id);
  ok(input, `${id} is not an input.`);
  return input.sha256;
}

export function evaluatorInputs(plan: Plan): string[] {
  const named = samplePlans(plan)
    .flatMap(evaluatorCommands)
    .flatMap(({ inputs }) => inputs);
  return Object.keys(plan.inputs).filter((id) => named.includes(id));
}

/** What a sample's scores are measured against. How its comparators run is no part of that. */
export function basisOf(plan: SamplePlan): Basis {
  const { bindings, evaluation } = plan;
  return {
    truth: boundInputs(plan, "truth_vcf").map((id) => pinOf(plan, id)),
    regions: regionsPin(plan, plan),
    reference: pinOf(plan, bindings.reference_fasta),
    method: digestOf({
      ...evaluation,
      strata: Object.fromEntries(strataOf(plan).map(({ name, sha256 }) => [name, sha256])),
      inputs: Object.fromEntries(evaluatorInputs(plan).map((id) => [id, pinOf(plan, id)])),
    }),
  };
}

/** A policy has only pins, so regions that are worked out from several BEDs are known by those of the BEDs. */
function regionsPin(plan: Plan, bound: Bound): Sha256 {
  const pins = [...new Set(regionInputs(bound).map((id) => pinOf(plan, id)))].sort();
  const [only, ...others] = pins;
  return only && others.length === 0 ? only : sha256(canonicalJson(pins));
}

/** The basis is shared by all callsets. Each one's sample column decides, beside it, which of its calls count. */
export function withColumns({ comparators }: Plan, callsets: readonly CallsetSummary[]): CallsetSummary[] {
  return callsets.map((it) => ({ ...it, sample: comparators.find(({ id }) => id === it.callset)?.sample ?? null }));
}
