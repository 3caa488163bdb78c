import execute from "../../../commands/execute.ts";
import { defineAction } from "../define.ts";
import { callAndUpload, evidenceInputs, evidenceOutputs, runArtifactName } from "../evidence.ts";

export default defineAction({
  description: execute.summary,
  input: execute.input.extend(evidenceInputs),
  outputs: evidenceOutputs,
  startsTools: true,
  async run(input, step) {
    await callAndUpload(step, execute, input, ({ run_id }) => runArtifactName(run_id));
  },
});
