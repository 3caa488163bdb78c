import * as z from "zod";
import { readPlan } from "../comparison/plan.ts";
import { digestSchema } from "../core/schemas.ts";
import { readVerifyingKey } from "../evidence/signing-keys.ts";
import { evaluate } from "../lockbox/evaluate.ts";
import { lockboxReport } from "../report/lockbox.ts";
import { runInput, runOutput, runOutputSchema } from "./comparison-run.ts";
import { defineCommand, described } from "./define.ts";
import { ledgerOf, ledgerOptions } from "./lockbox-options.ts";
import { pathSchema } from "./options.ts";

const { slot, ...siteInput } = runInput;

export default defineCommand({
  summary: "Open a sealed plan's truth, on record, and score and gate its frozen callsets",
  positional: ["plan"],
  input: z.strictObject({
    ...siteInput,
    frozen: described(
      z.array(pathSchema).min(1),
      "DIR...",
      "The evidence of each `freeze`, or a folder of such folders.",
    ),
    identity: described(pathSchema, "FILE", "The age secret key: its file or, from a CI secret, its text."),
    ...ledgerOptions,
    expect: described(z.array(digestSchema).optional(), "DIGEST...", "The manifest digest of every frozen part."),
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
        .describe("The ledger held the result for these variants and settings, so nothing was opened."),
    }),
  }),
  async run(input, host) {
    const key = input.key === undefined ? undefined : readVerifyingKey(input.key);
    const result = await evaluate(host, readPlan(input.plan), {
      ...input,
      key,
      ledger: ledgerOf(host, input),
      slot: {},
    });
    return { ...runOutput(result, input.out), ledger: result.ledger };
  },
  view: lockboxReport,
});
