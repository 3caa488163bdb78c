import * as z from "zod";
import { plural } from "../../core/text.ts";
import { table } from "../../report/table.ts";
import { listRuns, openRunsRoot, runSchema } from "../../wdl/runs/history.ts";
import { RUN_STATUSES } from "../../wdl/runs/record.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { defineCommand, described } from "../define.ts";
import { asOwner, historyOptions } from "./options.ts";

export default defineCommand({
  summary: "List the owner's approved runs, newest first",
  input: z.strictObject({
    status: z.enum(RUN_STATUSES).optional().describe("Show only runs in this state."),
    limit: described(z.int().positive().default(1000), "N", "The most runs to show."),
    ...historyOptions,
  }),
  output: z.object({ runs: z.array(runSchema), total: z.int().describe("How many match, shown or not.") }),
  async run(input, host) {
    const { runs, problems } = await listRuns(asOwner(host, input), openRunsRoot(loadSettings(input.config)));
    const matching = runs.filter(({ status }) => !input.status || status === input.status);
    return { runs: matching.slice(0, input.limit), total: matching.length, warnings: problems };
  },
  view: ({ runs, total }) => ({
    outcome: "neutral",
    title: runs.length < total ? `The newest ${runs.length} of ${plural(total, "run")}` : plural(total, "run"),
    blocks: [
      table("", runs, {
        Run: (it) => it.id,
        Status: (it) => it.status,
        Bundle: (it) => it.bundle,
        Cause: (it) => it.causes[0]?.code,
      }),
    ],
  }),
});
