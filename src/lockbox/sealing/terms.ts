import { createHmac } from "node:crypto";
import { comparatorsOf } from "../../comparison/comparators/index.ts";
import { pinOf } from "../../comparison/evaluation/policy.ts";
import { inputsInRoles, pinsOf, truthSideInputs } from "../../comparison/plan/bindings.ts";
import { evaluatorCommands } from "../../comparison/plan/commands.ts";
import type { PlanDocument } from "../../comparison/plan/read.ts";
import { samplePlans } from "../../comparison/plan/samples.ts";
import type { Plan } from "../../comparison/plan/schema.ts";
import { type Digest, digestOf, type Sha256 } from "../../core/digest.ts";
import { fail, type Problem } from "../../core/problems.ts";
import { own } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { problem } from "../codes.ts";

export type Lockbox = NonNullable<Plan["lockbox"]>;

export function lockboxOf({ value, file }: PlanDocument): Lockbox {
  const details = { file, hint: "Run `benchlock seal` on it, or use `benchlock execute`." };
  return value.lockbox ?? fail(problem("plan_not_sealed", "The plan is not sealed.", details));
}

/** Every input that the second phase reads, the callsets aside. */
export function evaluationInputs(plan: Plan): string[] {
  const bound = inputsInRoles(plan);
  const named = samplePlans(plan)
    .flatMap(evaluatorCommands)
    .flatMap(({ inputs }) => inputs);
  return [...new Set([...bound, ...truthSideInputs(plan).keys(), ...named])];
}

/** What a budget belongs to. Each file has its own, and one opening spends from those of every sample. */
export function truthHashes(plan: Plan): Sha256[] {
  return [...new Set(inputsInRoles(plan, ["truth_vcf"]).map((id) => pinOf(plan, id)))].sort();
}

/** Everything, other than the callsets, that decides which numbers leave the lockbox. */
function settingsOf(plan: Plan): object {
  const inputs = evaluationInputs(plan).map((id) => [id, pinsOf(own(plan.inputs, id))]);
  const { bindings, samples, evaluation, gate, lockbox } = plan;
  return {
    bindings,
    samples,
    evaluation,
    must_detect: gate?.must_detect,
    inputs: Object.fromEntries(inputs),
    min_stratum: lockbox?.min_stratum,
  };
}

/**
 * Anyone who can edit the plan could otherwise add a recipient of their own, or an evaluator that spells the truth
 * in its counts. Only the one who sealed a file and its recipients know the file key.
 */
export function termsMac(plan: Plan, fileKey: Uint8Array): Sha256 {
  return macOf(fileKey, { purpose: "benchlock terms", lockbox: plan.lockbox, settings: settingsOf(plan) });
}

/**
 * Shows that whoever froze a part made this ciphertext, for this plan. Otherwise any sealed file, the truth included,
 * could be handed in as a callset, and would be decrypted for an evaluator of someone else's choosing.
 */
export function frozenMac(planDigest: Digest, fileKey: Uint8Array): Sha256 {
  return macOf(fileKey, { purpose: "benchlock frozen", plan_digest: planDigest });
}

function macOf(fileKey: Uint8Array, message: object): Sha256 {
  return createHmac("sha256", fileKey).update(digestOf(message)).digest("hex") as Sha256;
}

/** Two runs with the same question get the same scores, however their callers and thresholds differ. */
export function questionOf(plan: Plan, variants: Readonly<Record<string, Digest>>): Digest {
  const callsets = comparatorsOf(plan).map(({ key, declared: { sample } }) => [
    key,
    { sample, variants: variants[key] },
  ]);
  return digestOf({ version: VERSION, settings: settingsOf(plan), callsets: Object.fromEntries(callsets) });
}

/** Each callset is one more answer, so a thousand comparators would make a thousand openings of one. */
export function capacityProblems(plan: PlanDocument): Problem[] {
  const [count, allowed] = [plan.value.comparators.length, lockboxOf(plan).max_callsets];
  const details = {
    ...plan.locate(["comparators"], "name"),
    hint: "Have the truth's holder run `benchlock seal` again.",
  };
  const message = `The plan has ${count} comparators, and was sealed with ${allowed}.`;
  return count > allowed ? [problem("too_many_callsets", message, details)] : [];
}
