import * as z from "zod";
import { readPlan } from "../../comparison/plan/read.ts";
import { recordProtocol } from "../../comparison/protocol.ts";
import { problem } from "../../core/codes.ts";
import { fail } from "../../core/problems.ts";
import { runReport } from "../../report/comparison.ts";
import { defineCommand } from "../define.ts";
import dryRun from "./dry-run.ts";
import execute from "./execute.ts";
import { runOutput, runOutputSchema } from "./options.ts";

/** The specification's exit code for a plan that was found sound and was not executed. */
const NOT_EXECUTED = 3;

const mode = (description: string) => z.boolean().default(false).describe(description);

export default defineCommand({
  summary: "The specification's spelling of validate, dry-run and execute",
  positional: ["plan"],
  input: execute.input.extend({
    protocol_only: mode("As `validate`, with exit code 3."),
    dry_run: mode("As `dry-run`, with exit code 3."),
    execute: mode("As `execute`."),
  }),
  output: runOutputSchema,
  async run(input, host) {
    if ([input.protocol_only, input.dry_run, input.execute].filter(Boolean).length !== 1) {
      fail(problem("usage", "Give exactly one of --protocol-only, --dry-run and --execute."));
    }
    if (input.protocol_only) return runOutput(await recordProtocol(host, readPlan(input.plan), input), input.out);
    return (input.execute ? execute : dryRun).run(input, host);
  },
  view(run, input, host) {
    if (input.protocol_only)
      return runReport(run, { pass: `${run.run_id} keeps the protocol`, fail: `${run.run_id} failed` });
    return (input.execute ? execute : dryRun).view(run, input, host);
  },
  exitCode: (input) => (input.execute ? 0 : NOT_EXECUTED),
});
