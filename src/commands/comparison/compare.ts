import { existsSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { NO_TOOLS, pinDraft, withoutPlacesIn } from "../../comparison/draft/pin-draft.ts";
import { execute } from "../../comparison/execute.ts";
import { writeNew } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { failIfAny } from "../../core/problems.ts";
import { removeTree, requireEmptyFolder } from "../../core/tree.ts";
import { type GateOptions, gate } from "../../gate/gate.ts";
import { verdictSchema } from "../../gate/verdict.ts";
import { gateReport, unjudgedReport } from "../../report/gate.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema, signKeyOption } from "../options.ts";
import { draftFlags, draftOf } from "./draft-flags.ts";
import { nameVariantsOption, refuseNamingInCi } from "./gate.ts";
import { gateAndReport, writePages } from "./reports.ts";

export default defineCommand({
  summary: "Score callsets against a truth, and write the pinned plan, the evidence and the report",
  input: z.strictObject({
    out: described(pathSchema, "DIR", "A new folder for `plan.json`, `evidence` and `report`."),
    ...draftFlags,
    name_variants: nameVariantsOption,
    sign_key: signKeyOption,
  }),
  output: verdictSchema.extend({
    verdict: verdictSchema.shape.verdict.nullable().describe("Null without thresholds."),
    plan: z.string(),
    evidence: z.string(),
    report: z.string(),
  }),
  async run({ out, name_variants, sign_key, ...flags }, host) {
    refuseNamingInCi(name_variants, host);
    requireEmptyFolder(out);
    const places = { plan: join(out, "plan.json"), evidence: join(out, "evidence"), report: join(out, "report") };
    const { draft, warnings } = await draftOf(flags);
    const { plan, pinned } = await pinDraft(host, draft, places.plan);
    const existed = existsSync(out);
    // Of two calls that race for one folder, one stops here, and removes nothing.
    writeNew(places.plan, plan.text);
    try {
      const run = await execute(host, plan, { ...NO_TOOLS, out: places.evidence, sign_key, justRead: pinned });
      failIfAny(run.problems);
      const options = { verified: run.evidence, nameVariants: name_variants };
      const result = await (plan.value.gate
        ? gateAndReport(host, run.evidence.root, places.report, { ...options, sign_key })
        : unjudged(host, run.evidence.root, places.report, options));
      return { ...result, ...places, warnings: [...warnings, ...run.warnings] };
    } catch (error) {
      for (const place of Object.values(places)) removeTree(place);
      if (!existed) rmdirSync(out);
      throw withoutPlacesIn(places.plan, error);
    }
  },
  view({ verdict, ...scored }) {
    const report = verdict ? gateReport(scored) : unjudgedReport(scored);
    const text = `The plan is ${scored.plan}, and the full report is ${join(scored.report, "report.html")}.`;
    return { ...report, blocks: [...report.blocks, { kind: "text", text }] };
  },
});

/** With no threshold there is nothing to pass, so no verdict and no JUnit file is written. */
async function unjudged(host: Host, dir: string, out: string, options: GateOptions) {
  const scored = { ...(await gate(host, dir, options)), verdict: null, checks: [] };
  writePages(out, unjudgedReport(scored), []);
  return scored;
}
