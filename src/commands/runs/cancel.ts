import * as z from "zod";
import type { Problem } from "../../core/problems.ts";
import { cancelRun, openRunsRoot, runSchema } from "../../wdl/runs/history.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { defineCommand } from "../define.ts";
import { asOwner, historyOptions, runArgument } from "./options.ts";

export default defineCommand({
  summary: "Stop a run, and wait until its tasks are gone",
  positional: ["run"],
  input: z.strictObject({ run: runArgument, ...historyOptions }),
  output: runSchema,
  async run(input, host) {
    const problems: Problem[] = [];
    const root = openRunsRoot(loadSettings(input.config));
    return { ...(await cancelRun(asOwner(host, input), root, input.run, problems)), problems };
  },
  view: ({ id, status }) => ({
    outcome: status === "cancelled" ? "pass" : "neutral",
    title: status === "cancelled" ? `Run ${id} is cancelled` : `Run ${id} had already ended: ${status}`,
    blocks: [],
  }),
});
