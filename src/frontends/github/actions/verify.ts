import verify from "../../../commands/evidence/verify.ts";
import { defineAction } from "../define.ts";
import { evidenceFolder, sourceInputs } from "../evidence.ts";

export default defineAction({
  description: "Check evidence from a folder or an artifact",
  input: verify.input.extend(sourceInputs),
  outputs: {
    status: "`VERIFIED`, `PARTIAL` or `FAILED`.",
    "run-status": "The status that the manifest records.",
    "plan-digest": "The plan's digest.",
    "manifest-digest": "The manifest's digest.",
    dir: "The evidence folder.",
  },
  async run(input, job) {
    const dir = await evidenceFolder(job, input);
    job.output("dir", dir);
    await job.call(verify, { ...input, dir });
  },
});
