import execute from "../../../commands/comparison/execute.ts";
import { readPlan } from "../../../comparison/plan/read.ts";
import { defineAction } from "../define.ts";
import { callAndUpload, evidenceInputs, evidenceOutputs } from "../evidence.ts";
import { needsSettings } from "../plan-needs.ts";
import { findReusable } from "../reuse.ts";
import { admitPlan, reviewPlan } from "../review.ts";
import { reviewInputs } from "../review-inputs.ts";

export default defineAction({
  description: execute.summary,
  input: execute.input.extend({ ...evidenceInputs, ...reviewInputs }),
  outputs: evidenceOutputs,
  startsTools: true,
  readsSettings: needsSettings,
  async run(input, job) {
    job.output("status", "FAILED");
    const admitted = await admitPlan(job.host, input.plan, input);
    const plan = readPlan(input.plan);
    // Patient data needs no base commit, unless kept evidence has to be held to it.
    const review =
      admitted ?? (input.reuse.length > 0 ? await reviewPlan(job.host, plan, input.plan, input) : undefined);
    const { reuse } = await findReusable(job, plan, review, input);
    await callAndUpload(job, execute, { ...input, reuse });
  },
});
