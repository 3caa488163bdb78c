import { resolve } from "node:path";
import * as z from "zod";
import { readPlan } from "../../comparison/plan/read.ts";
import { problemsOf } from "../../core/errors.ts";
import type { Problem } from "../../core/problems.ts";
import { digestSchema } from "../../core/schemas.ts";
import { readVerifyingKey } from "../../evidence/signing-keys.ts";
import { readScoredRun } from "../../gate/scored-run.ts";
import { verdictSchema } from "../../gate/verdict.ts";
import { evaluate } from "../../lockbox/evaluate.ts";
import { removeAbandonedPlaintext } from "../../lockbox/private-folder.ts";
import { lockboxReport } from "../../report/lockbox.ts";
import { runInput, runOutput, runOutputSchema } from "../comparison/options.ts";
import { requireReportFolder } from "../comparison/report-folder.ts";
import { gateAndReport } from "../comparison/reports.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { ledgerOf, ledgerOptions } from "./options.ts";

const { slot, ...inputWithoutSlots } = runInput;

export default defineCommand({
  summary: "Open a sealed plan's truth, on record, and score and gate its frozen callsets",
  positional: ["plan"],
  input: z.strictObject({
    ...inputWithoutSlots,
    frozen: described(
      z.array(pathSchema).min(1),
      "DIR...",
      "The evidence of each `freeze`, or a folder of such folders.",
    ),
    identity: described(pathSchema, "FILE", "The age secret key: its file or, from a CI secret, its text."),
    ...ledgerOptions,
    expect: described(z.array(digestSchema).optional(), "DIGEST...", "The manifest digest of every frozen part."),
    baseline: described(pathSchema.optional(), "DIR", "An earlier run's evidence, for thresholds with `max_drop`."),
    report: described(
      pathSchema.optional(),
      "DIR",
      "A new folder for the verdict and its reports. The default is `--out` with `-report` added.",
    ),
    key: described(pathSchema.optional(), "PUBLIC.pem", "Demand that every frozen part is signed by this key."),
  }),
  output: runOutputSchema.extend({
    ledger: z.object({
      head: digestSchema,
      opening: digestSchema,
      openings: z.int(),
      max_openings: z.int(),
      reused: z
        .boolean()
        .describe("The ledger held the result for these variants and settings, so the truth stayed sealed."),
    }),
    gate: verdictSchema.optional().describe("The verdict, when the plan has a gate."),
    report: z.string().optional().describe("The folder of the verdict and its reports."),
  }),
  async run(input, host) {
    await removeAbandonedPlaintext(host);
    const plan = readPlan(input.plan);
    const key = input.key === undefined ? undefined : readVerifyingKey(input.key);
    const { out, baseline, sign_key, report = `${resolve(out)}-report` } = input;
    // What would stop the gate is refused while that costs no opening.
    if (plan.value.gate) requireReportFolder(report, [out, baseline]);
    if (baseline !== undefined) await readScoredRun(host, baseline);
    const result = await evaluate(host, plan, {
      ...input,
      key,
      ledger: ledgerOf(host, input),
      slot: {},
    });
    const output = { ...runOutput(result, out), ledger: result.ledger };
    if (result.problems.length > 0 || !plan.value.gate) return output;
    // The gate reads only the released scores, so its verdict tells nothing that they do not.
    return gateAndReport(host, out, report, { baseline, sign_key, expect: result.evidence.digest }).then(
      ({ problems, ...gate }) => ({ ...output, gate, report, problems: problems.map(explained) }),
      (error) => ({ ...output, problems: problemsOf(error) }),
    );
  },
  view: lockboxReport,
});

function explained(problem: Problem): Problem {
  const hint = "A lockbox leaves out small strata, and any that would give a small one away. Use a wider stratum.";
  return problem.code === "gate_row_missing" ? { ...problem, hint } : problem;
}
