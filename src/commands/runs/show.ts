import * as z from "zod";
import type { Problem } from "../../core/problems.ts";
import { runReport } from "../../report/run.ts";
import { detailOf, runDetailSchema } from "../../wdl/runs/detail.ts";
import { findRun, openRunsRoot } from "../../wdl/runs/history.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { defineCommand } from "../define.ts";
import { asOwner, historyOptions, runArgument } from "./options.ts";

export default defineCommand({
  summary: "Show a run's state, tasks, outputs and summaries",
  positional: ["run"],
  input: z.strictObject({ run: runArgument, ...historyOptions }),
  output: runDetailSchema,
  async run(input, host) {
    const warnings: Problem[] = [];
    const run = await findRun(asOwner(host, input), openRunsRoot(loadSettings(input.config)), input.run, warnings);
    return { ...detailOf(run), warnings };
  },
  view(run) {
    const report = runReport(run);
    const items = run.causes.map(({ code, message }) => `${code}: ${message}`);
    return { ...report, blocks: [...report.blocks, { kind: "list", title: "Why it ended", items }] };
  },
});
