import type * as z from "zod";
import execute from "../../commands/comparison/execute.ts";
import { readPlan } from "../../comparison/plan/read.ts";
import type { Digest } from "../../core/digest.ts";
import { failIfAny } from "../../core/problems.ts";
import { problemsOfChecks } from "../../gate/checks.ts";
import type { Job } from "./define.ts";
import { callAndUpload, evidenceInputs } from "./evidence.ts";
import { gateInputs, runGate } from "./gating.ts";
import { pullImages } from "./images.ts";
import { runsWorkflows } from "./plan-needs.ts";
import { findReusable } from "./reuse.ts";
import { reviewPlan } from "./review.ts";
import { setUp } from "./setup.ts";

export const compareInputs = execute.input.extend({ ...evidenceInputs, ...gateInputs });

/** One plan from end to end: review, pull, execute, upload, then verify and gate. */
export async function compare(job: Job, input: z.output<typeof compareInputs>): Promise<void> {
  job.output("status", "FAILED");
  const plan = readPlan(input.plan);
  const review = await reviewPlan(job.host, plan, input.plan, input);
  if (review?.refusals.length) job.output("verdict", "FAIL");
  failIfAny(review?.refusals ?? []);
  const objections = problemsOfChecks(review?.checks ?? []);
  if (runsWorkflows(input)) await setUp(job, "auto");
  if (!(await pullImages(job, input, [input.plan]))) return failIfAny(objections);
  const { reuse, found } = await findReusable(job, plan, review, input);

  const { ok, out, output } = await callAndUpload(job, execute, { ...input, reuse });
  const gated = plan.value.gate ?? review?.policy.value.gate;
  if (!ok || !gated) return failIfAny(objections);
  const expect = output?.manifest_digest as Digest;
  await runGate(job, { ...input, dir: out, plan, review, found, expect, artifact: input.artifact_name });
}
