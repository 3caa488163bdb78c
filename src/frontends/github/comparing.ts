import type * as z from "zod";
import execute from "../../commands/comparison/execute.ts";
import { readPlan } from "../../comparison/plan/read.ts";
import type { Digest } from "../../core/digest.ts";
import { Failure, failIfAny } from "../../core/problems.ts";
import { problemsOfChecks } from "../../gate/checks.ts";
import type { Step } from "./define.ts";
import { callAndUpload, evidenceInputs, runArtifactName } from "./evidence.ts";
import { gateInputs, runGate } from "./gating.ts";
import { reviewPlan } from "./review.ts";

export const compareInputs = execute.input.extend({ ...evidenceInputs, ...gateInputs });

/** One plan from end to end: review, execute, upload, then verify and gate. */
export async function compare(step: Step, input: z.output<typeof compareInputs>): Promise<void> {
  step.output("status", "FAILED");
  const plan = readPlan(input.plan);
  const review = await reviewPlan(step.host, plan, input.plan, input);
  const objections = problemsOfChecks(review?.checks ?? []);
  // By the time that the gate failed, the data would be in the log and the artifact.
  if (review?.discloses) {
    step.output("verdict", "FAIL");
    throw new Failure(objections);
  }
  const { ok, out, output } = await callAndUpload(step, execute, input, ({ run_id }) => runArtifactName(run_id));
  const gated = plan.value.gate ?? review?.policy.value.gate;
  if (!ok || !gated) return failIfAny(objections);
  await runGate(step, {
    ...input,
    dir: out,
    plan,
    review,
    expect: output?.manifest_digest as Digest,
    artifact: input.artifact_name,
  });
}
