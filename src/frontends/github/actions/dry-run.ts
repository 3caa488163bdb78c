import dryRun from "../../../commands/comparison/dry-run.ts";
import { defineAction } from "../define.ts";
import { callAndUpload, evidenceInputs, evidenceOutputs, runArtifactName } from "../evidence.ts";
import { needsSettings } from "../plan-needs.ts";
import { admitPlan } from "../review.ts";
import { reviewInputs } from "../review-inputs.ts";

export default defineAction({
  description: dryRun.summary,
  input: dryRun.input.extend({
    ...evidenceInputs,
    ...reviewInputs,
    upload: evidenceInputs.upload.unwrap().default(false).describe("Upload the dry run's evidence."),
  }),
  outputs: evidenceOutputs,
  startsTools: true,
  readsSettings: needsSettings,
  async run(input, job) {
    job.output("status", "FAILED");
    await admitPlan(job.host, input.plan, input);
    await callAndUpload(job, dryRun, input, ({ run_id }) => `${runArtifactName(run_id)}-dry-run`);
  },
});
