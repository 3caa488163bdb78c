import * as z from "zod";
import wdlTest from "../../../commands/wdl/test.ts";
import { defineAction } from "../define.ts";
import { callAndUpload, evidenceInputs, evidenceOutputs, fixturesArtifactName } from "../evidence.ts";
import { expandPatterns } from "../patterns.ts";

export default defineAction({
  description: wdlTest.summary,
  input: wdlTest.input.omit({ yes: true, update: true, init: true }).extend({
    fixtures: z.array(z.string()).default(["."]).describe("Fixtures, folders to search, or patterns, one a line."),
    ...evidenceInputs,
  }),
  outputs: {
    ...evidenceOutputs,
    status: "`PASSED`, `FAILED`, `CANCELLED`, `PLANNED`, or `UNCHANGED` when `changed` left no case.",
    passed: "How many cases passed.",
    failed: "How many cases failed.",
  },
  startsTools: true,
  async run(input, job) {
    // Writing the step into a workflow is the approval, unless the step asks for a digest.
    const given = { ...input, fixtures: await expandPatterns(input.fixtures), yes: !input.plan && !input.approve };
    await callAndUpload(job, wdlTest, given, fixturesArtifactName);
  },
});
