import { join } from "node:path";
import * as z from "zod";
import center from "../../../commands/site/center.ts";
import { siteFiles } from "../../../site/content/publish.ts";
import { uploadFiles } from "../artifacts.ts";
import { defineAction } from "../define.ts";
import { evidenceInputs } from "../evidence.ts";
import { withGitToken } from "../git.ts";
import { reviewInputs } from "../review-inputs.ts";

export default defineAction({
  description: center.summary,
  input: z.strictObject({
    ...center.input.shape,
    out: z.string().optional().describe("The site's folder. The default is a new one in the job's temporary folder."),
    upload: z.boolean().default(true).describe("Upload the site as an artifact."),
    artifact_name: z
      .string()
      .default("benchlock-center")
      .describe("The artifact's name, which must be unique in the run."),
    retention_days: evidenceInputs.retention_days,
    token: reviewInputs.token,
  }),
  outputs: {
    out: "The site's folder.",
    pages: "How many pages it has.",
    unverified: "How many runs and tests have evidence that does not verify.",
  },
  startsTools: true,
  async run({ upload, artifact_name: name, retention_days: retentionDays, ...input }, job) {
    const out = input.out ?? job.tempPath("center");
    const { ok } = await job.call(withGitToken(center, input.token), { ...input, out });
    if (!ok || !upload) return;
    const files = new Map(siteFiles(out).map((path) => [path, join(out, path)]));
    await uploadFiles(job, { name, files, retentionDays });
  },
});
