import { join } from "node:path";
import * as z from "zod";
import { readPlan } from "../../comparison/plan/read.ts";
import { problem } from "../../core/codes.ts";
import { formatDocument } from "../../core/document.ts";
import { writeNew } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { fail, type Problem } from "../../core/problems.ts";
import { digestSchema } from "../../core/schemas.ts";
import { problemsOfChecks } from "../../gate/checks.ts";
import { type GateOptions, gate } from "../../gate/gate.ts";
import { type Verdict, verdictSchema } from "../../gate/verdict.ts";
import { gateReport, gateSuites } from "../../report/gate.ts";
import { renderHtml } from "../../report/html.ts";
import { renderJunit } from "../../report/junit.ts";
import { renderMarkdown } from "../../report/markdown.ts";
import type { Report } from "../../report/model.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { requireReportFolder } from "./report-folder.ts";

export function writePages(out: string, report: Report, problems: readonly Problem[]): void {
  writeNew(join(out, "report.html"), renderHtml(report, problems));
  writeNew(join(out, "summary.md"), renderMarkdown(report, problems));
}

function writeReports(out: string, verdict: Verdict): void {
  writePages(out, gateReport(verdict), problemsOfChecks(verdict.checks));
  writeNew(join(out, "junit.xml"), renderJunit("benchlock gate", gateSuites(verdict)));
  writeNew(join(out, "verdict.json"), formatDocument(verdict));
}

export async function gateAndReport(host: Host, dir: string, out: string | undefined, options: GateOptions) {
  if (out) requireReportFolder(out, [dir, options.baseline]);
  const verdict = await gate(host, dir, options);
  if (out) writeReports(out, verdict);
  return { ...verdict, problems: problemsOfChecks(verdict.checks) };
}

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
    out: described(
      pathSchema.optional(),
      "DIR",
      "A new folder for the verdict and its HTML, Markdown and JUnit reports.",
    ),
    name_variants: nameVariantsOption,
  }),
  output: verdictSchema,
  async run({ dir, baseline, policy, ignore_own_gate, expect, out, name_variants }, host) {
    refuseNamingInCi(name_variants, host);
    return gateAndReport(host, dir, out, {
      baseline,
      expect,
      policy: policy ? readPlan(policy) : undefined,
      samePlan: true,
      sameGate: !ignore_own_gate,
      nameVariants: name_variants,
    });
  },
  view: gateReport,
});
