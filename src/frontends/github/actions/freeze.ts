import freeze from "../../../commands/freeze.ts";
import { removeAbandonedPlaintext } from "../../../lockbox/private-folder.ts";
import { defineAction } from "../define.ts";
import { callAndUpload, evidenceInputs, evidenceOutputs } from "../evidence.ts";
import { partName } from "../frozen-parts.ts";

export default defineAction({
  description: freeze.summary,
  input: freeze.input.extend(evidenceInputs),
  outputs: { ...evidenceOutputs, part: "`ARTIFACT=DIGEST`, for the `expect` input of `evaluate`." },
  startsTools: true,
  async run(input, step) {
    const { ok, output } = await callAndUpload(step, freeze, input, ({ run_id }) => partName(run_id, input.only));
    if (ok)
      step.output("part", `${input.artifact_name ?? partName(output?.run_id, input.only)}=${output?.manifest_digest}`);
  },
  cleanUp: (host) => void removeAbandonedPlaintext(host),
});
