import * as z from "zod";
import { dryRun } from "../../comparison/dry-run.ts";
import { readPlan } from "../../comparison/plan/read.ts";
import { runReport } from "../../report/comparison.ts";
import { defineCommand } from "../define.ts";
import { runInput, runOutput, runOutputSchema } from "./options.ts";

export default defineCommand({
  summary: "Check a plan's hashes, contigs, regions and tool versions, and run no analysis",
  positional: ["plan"],
  input: z.strictObject(runInput),
  output: runOutputSchema,
  run: async ({ plan, ...options }, host) => runOutput(await dryRun(host, readPlan(plan), options), options.out),
  view: (run) =>
    runReport(run, { pass: `${run.run_id} is ready to execute`, fail: `${run.run_id} is not ready to execute` }),
});
