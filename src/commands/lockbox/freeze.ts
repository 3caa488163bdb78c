import * as z from "zod";
import { readPlan } from "../../comparison/plan/read.ts";
import { keyOf } from "../../comparison/run/layout.ts";
import { freeze } from "../../lockbox/freeze.ts";
import { removeAbandonedPlaintext } from "../../lockbox/private-folder.ts";
import { runReport } from "../../report/comparison.ts";
import { runInput, runOutput, runOutputSchema } from "../comparison/options.ts";
import { defineCommand, described } from "../define.ts";

export default defineCommand({
  summary: "Run a sealed plan's callers where the truth is absent, and seal their callsets and logs",
  positional: ["plan"],
  input: z.strictObject({
    ...runInput,
    only: described(z.string().optional(), "ID", "Run only this comparator or, as `ID@SAMPLE`, only for that sample."),
  }),
  output: runOutputSchema,
  async run({ plan, ...options }, host) {
    await removeAbandonedPlaintext(host);
    return runOutput(await freeze(host, readPlan(plan), options), options.out);
  },
  view: (run) =>
    runReport(run, {
      pass: `${run.run_id}: froze ${run.callsets.map(keyOf).join(", ")}`,
      fail: `${run.run_id} was not frozen. Its logs are under sealed/, for a recipient to open with age`,
    }),
});
