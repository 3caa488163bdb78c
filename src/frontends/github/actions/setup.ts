import * as z from "zod";
import imagesPull from "../../../commands/images/pull.ts";
import { defineAction } from "../define.ts";
import { expandPatterns } from "../patterns.ts";
import { DEFAULT_MINIWDL, setUp } from "../setup.ts";

export default defineAction({
  description: "Install miniwdl, put the benchlock CLI on PATH, and pull images by digest",
  input: z.strictObject({
    miniwdl: z
      .string()
      .regex(/^(auto|none|\d+\.\d+\.\d+)$/, `must be auto, none or a version such as ${DEFAULT_MINIWDL}`)
      .default("auto")
      .describe(
        `\`auto\` keeps the runner's own miniwdl, and installs ${DEFAULT_MINIWDL} where there is none. A version is installed unless the runner has that very one. \`none\` installs nothing.`,
      ),
    images: z
      .array(z.string())
      .default([])
      .describe("Plans, fixtures, folders of fixtures or allowlisted bundles whose images are pulled, one a line."),
    ...imagesPull.input.pick({ config: true, isolation: true, root: true, slot: true }).shape,
  }),
  outputs: {},
  readsSettings: ({ images }) => images.length > 0,
  async run({ miniwdl, images, ...input }, job) {
    await setUp(job, miniwdl);
    if (images.length > 0) await job.call(imagesPull, { ...input, sources: await expandPatterns(images) });
  },
});
