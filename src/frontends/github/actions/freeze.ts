import { dirname } from "node:path";
import freeze from "../../../commands/lockbox/freeze.ts";
import { readPlan } from "../../../comparison/plan/read.ts";
import { failIfAny } from "../../../core/problems.ts";
import { problemsOfChecks } from "../../../gate/checks.ts";
import { recipientChecks } from "../../../gate/review/pull-request.ts";
import { removeAbandonedPlaintext } from "../../../lockbox/private-folder.ts";
import { defineAction } from "../define.ts";
import { callAndUpload, evidenceInputs, evidenceOutputs } from "../evidence.ts";
import { partName } from "../frozen-parts.ts";
import { needsSettings } from "../plan-needs.ts";
import { readBase } from "../review.ts";
import { reviewInputs } from "../review-inputs.ts";

export default defineAction({
  description: freeze.summary,
  input: freeze.input.extend({ ...evidenceInputs, ...reviewInputs }),
  outputs: { ...evidenceOutputs, part: "`ARTIFACT=DIGEST`, for the `expect` input of `evaluate`." },
  startsTools: true,
  readsSettings: needsSettings,
  async run(input, job) {
    // Only ciphertext is uploaded, even of public data, so all that a pull request could change is who can read it.
    const at = await readBase(job.host, dirname(input.plan), input);
    if (at) failIfAny(problemsOfChecks(recipientChecks(at, readPlan(input.plan).value)));
    const { ok, output } = await callAndUpload(job, freeze, input, ({ run_id }) => partName(run_id, input.only));
    if (ok)
      job.output("part", `${input.artifact_name ?? partName(output?.run_id, input.only)}=${output?.manifest_digest}`);
  },
  cleanUp: async (host) => void (await removeAbandonedPlaintext(host)),
});
