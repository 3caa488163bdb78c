import * as z from "zod";
import { readPlan } from "../../comparison/plan/read.ts";
import { problem } from "../../core/codes.ts";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { digestSchema } from "../../core/schemas.ts";
import { verdictSchema } from "../../gate/verdict.ts";
import { gateReport } from "../../report/gate.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { gateAndReport } from "./reports.ts";

export const nameVariantsOption = z
  .boolean()
  .default(false)
  .describe("Name variants although the data is not public. Refused in CI.");

export function refuseNamingInCi(nameVariants: boolean, { ci }: Host): void {
  if (nameVariants && ci) fail(problem("usage", "CI logs are shared, so only public data's variants are named there."));
}

export default defineCommand({
  summary: "Verify a run's evidence and hold its scores against the plan's thresholds",
  positional: ["dir"],
  input: z.strictObject({
    dir: described(pathSchema, "DIR", "The evidence folder."),
    baseline: described(
      pathSchema.optional(),
      "DIR",
      "An earlier run's evidence, for `max_drop` and the variants lost.",
    ),
    policy: described(pathSchema.optional(), "PLAN", "Judge by this plan's gate, not by that of the plan that ran."),
    ignore_own_gate: z
      .boolean()
      .default(false)
      .describe("With `--policy`: do not fail a run because its own plan's gate is looser."),
    expect: described(digestSchema.optional(), "DIGEST", "The manifest digest that the run printed."),
    out: described(pathSchema.optional(), "DIR", "A new folder for the verdict, its reports and `changes.tsv`."),
    name_variants: nameVariantsOption,
    sign_key: described(
      pathSchema.optional(),
      "PRIVATE.pem",
      "Sign the verdict and its reports with this Ed25519 or P-256 key: a PEM file or, from a CI secret, its text.",
    ),
  }),
  output: verdictSchema,
  async run({ dir, baseline, policy, ignore_own_gate, expect, out, name_variants, sign_key }, host) {
    refuseNamingInCi(name_variants, host);
    return gateAndReport(host, dir, out, {
      baseline,
      expect,
      policy: policy ? readPlan(policy) : undefined,
      samePlan: true,
      sameGate: !ignore_own_gate,
      nameVariants: name_variants,
      sign_key,
    });
  },
  view: (verdict) => gateReport(verdict),
});
