import * as z from "zod";
import { readPlan } from "../../comparison/plan/read.ts";
import { digestSchema } from "../../core/schemas.ts";
import { plural } from "../../core/text.ts";
import { removeAbandonedPlaintext } from "../../lockbox/private-folder.ts";
import { seal } from "../../lockbox/seal.ts";
import { facts } from "../../report/model.ts";
import { locationOptions, planArgument } from "../comparison/options.ts";
import { defineCommand, described } from "../define.ts";
import { ledgerOf, ledgerOptions } from "./options.ts";

export default defineCommand({
  summary: "Encrypt a plan's truth and regions, and set how often they may be opened",
  positional: ["plan"],
  input: z.strictObject({
    plan: planArgument,
    recipient: described(z.array(z.string()).min(1), "KEY", "An age public key, `age1…`. Repeat it for several."),
    ...ledgerOptions,
    max_openings: described(z.number().int().positive(), "N", "The truth set's budget. Sealing again never raises it."),
    min_stratum: described(z.number().int().min(2).default(5), "N", "Report no stratum with fewer truth variants."),
    root: locationOptions.root,
  }),
  output: z.object({
    plan_digest: digestSchema,
    sealed: z.array(z.string()).describe("The ciphertext that was written."),
    move_away: z.array(z.string()).describe("The plaintext, which `freeze` refuses to run beside."),
    max_openings: z.int(),
    openings: z.int(),
  }),
  async run(input, host) {
    await removeAbandonedPlaintext(host);
    const options = { ...input, recipients: input.recipient, ledger: ledgerOf(host, input), slot: {} };
    return seal(host, readPlan(input.plan), options);
  },
  view: ({ plan_digest, sealed, move_away, max_openings, openings }, { plan }) => ({
    outcome: "pass",
    title: `Sealed ${plural(sealed.length, "file")}, and rewrote ${plan}`,
    blocks: [
      facts({ "Plan digest": plan_digest, Openings: `${openings} of ${max_openings} used` }),
      { kind: "list", title: "Keep these with the plan", items: sealed },
      { kind: "list", title: "Now move these to where no caller runs. Nothing was deleted", items: move_away },
    ],
  }),
});
