import { join } from "node:path";
import * as z from "zod";
import gate from "../../../commands/comparison/gate.ts";
import { readPlan } from "../../../comparison/plan/read.ts";
import { LAYOUT } from "../../../comparison/run/layout.ts";
import { verifyEvidence } from "../../../evidence/verify.ts";
import { defineAction } from "../define.ts";
import { evidenceFolder, sourceInputs } from "../evidence.ts";
import { gateInputs, gateOutputs, runGate } from "../gating.ts";
import { reviewPlan } from "../review.ts";

export default defineAction({
  description: gate.summary,
  input: gate.input.pick({ policy: true, expect: true, sign_key: true }).extend({
    ...sourceInputs,
    plan: z
      .string()
      .optional()
      .describe("The plan's path, where its `run_id` does not identify it in the base commit."),
    ...gateInputs,
    upload: z.boolean().default(false).describe("Upload the reports, which name variants only for public data."),
  }),
  outputs: { ...gateOutputs, "plan-digest": "The plan's digest.", "manifest-digest": "The manifest's digest." },
  async run(input, job) {
    job.output("verdict", "FAIL");
    const dir = await evidenceFolder(job, input);
    const { digest } = await verifyEvidence(job.host, dir, { digest: input.expect });
    const plan = readPlan(join(dir, LAYOUT.plan));
    const ran = await reviewPlan(job.host, plan, input.plan, input);
    const given = input.policy === undefined ? undefined : readPlan(input.policy);
    // A policy lies in the pull request's checkout too, so it is held against the base commit as the plan is.
    const ruled = given && (await reviewPlan(job.host, given, input.policy, input));
    const checks = [...(ran?.checks ?? []), ...(ruled?.checks ?? [])];
    const review = ran && { ...ran, checks: [...new Map(checks.map((it) => [JSON.stringify(it), it])).values()] };
    const policy = ruled?.policy ?? given;
    // An ID names one run's artifact; the baseline's is found by name.
    const artifact = /^\d+$/.test(input.artifact ?? "") ? undefined : input.artifact;
    await runGate(job, { ...input, dir, plan, review, policy, expect: digest, artifact });
  },
});
