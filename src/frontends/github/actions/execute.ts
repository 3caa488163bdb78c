import execute from "../../../commands/comparison/execute.ts";
import { defineAction } from "../define.ts";
import { callAndUpload, evidenceInputs, evidenceOutputs, runArtifactName } from "../evidence.ts";
import { needsSettings } from "../plan-needs.ts";
import { admitPlan } from "../review.ts";
import { reviewInputs } from "../review-inputs.ts";

export default defineAction({
  description: execute.summary,
  input: execute.input.extend({ ...evidenceInputs, ...reviewInputs }),
  outputs: evidenceOutputs,
  startsTools: true,
  readsSettings: needsSettings,
  async run(input, job) {
    job.output("status", "FAILED");
    await admitPlan(job.host, input.plan, input);
    await callAndUpload(job, execute, input, ({ run_id }) => runArtifactName(run_id));
  },
});
