import * as z from "zod";
import wdlCheck from "../../../commands/wdl/check.ts";
import { defineAction } from "../define.ts";
import { expandPatterns } from "../patterns.ts";

export default defineAction({
  description: wdlCheck.summary,
  input: wdlCheck.input.extend({
    sources: z.array(z.string()).default(["."]).describe("WDL files, folders, patterns or bundles, one a line."),
  }),
  outputs: { sources: "A JSON list of each source, with `source` and `ok`." },
  async run(input, job) {
    await job.call(wdlCheck, { ...input, sources: await expandPatterns(input.sources) });
  },
});
