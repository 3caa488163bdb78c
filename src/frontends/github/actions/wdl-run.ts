import run from "../../../commands/wdl/run.ts";
import { defineAction } from "../define.ts";
import { callAndUpload, evidenceInputs, evidenceOutputs } from "../evidence.ts";

/** The evidence always lies in the runs root. */
const { out, ...uploadInputs } = evidenceInputs;

export default defineAction({
  description: run.summary,
  input: run.input.extend(uploadInputs),
  outputs: {
    ...evidenceOutputs,
    status: "`succeeded`, `failed` or `cancelled`; `FAILED` when the run was refused.",
    id: "The run's ID.",
  },
  startsTools: true,
  async run(input, job) {
    await callAndUpload(job, run, input, ({ id }) => `benchlock-run-${id}`);
  },
});
