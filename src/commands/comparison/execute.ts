import * as z from "zod";
import { execute } from "../../comparison/execute.ts";
import { readPlan } from "../../comparison/plan/read.ts";
import { requireApproved } from "../../core/approval.ts";
import { digestSchema } from "../../core/schemas.ts";
import { runReport } from "../../report/comparison.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { runInput, runOutput, runOutputSchema } from "./options.ts";

export default defineCommand({
  summary: "Run a plan's callers, evaluate each callset, and write evidence",
  positional: ["plan"],
  input: z.strictObject({
    ...runInput,
    approve: described(digestSchema.optional(), "DIGEST", "Run only if the plan has this digest."),
    reuse: described(
      z.array(pathSchema).default([]),
      "DIR",
      "An earlier run's evidence. Steps that finished there, and have not changed, are not run again. It can be repeated.",
    ),
  }),
  output: runOutputSchema,
  async run({ plan: file, approve, ...options }, host) {
    const plan = readPlan(file);
    if (approve) requireApproved(plan.digest, approve);
    return runOutput(await execute(host, plan, options), options.out);
  },
  view: (run) =>
    runReport(run, { pass: `${run.run_id} ran as declared, and its evidence verifies`, fail: `${run.run_id} failed` }),
});
