import * as z from "zod";
import { KiB, MiB } from "../../core/limits.ts";
import { fail, type Problem } from "../../core/problems.ts";
import { formatBytes } from "../../core/text.ts";
import type { Block } from "../../report/model.ts";
import { problem } from "../../wdl/runs/codes.ts";
import { detailOf } from "../../wdl/runs/detail.ts";
import { findRun, openRunsRoot } from "../../wdl/runs/history.ts";
import { logsOf, logsSchema } from "../../wdl/runs/logs.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { defineCommand, described } from "../define.ts";
import { asOwner, historyOptions, runArgument } from "./options.ts";

const TITLES = { command: "Command", stdout: "Standard output", stderr: "Standard error" } as const;

export default defineCommand({
  summary: "Print a task's command and streams, during or after its run",
  positional: ["run", "call"],
  input: z.strictObject({
    run: runArgument,
    call: described(z.string().min(1), "TASK", "The task, as `benchlock runs show` names it."),
    attempt: described(z.int().positive().optional(), "N", "An earlier attempt, in place of the latest."),
    bytes: described(
      z
        .int()
        .positive()
        .max(64 * MiB)
        .default(64 * KiB),
      "N",
      "How much of each stream's end to print.",
    ),
    ...historyOptions,
  }),
  output: logsSchema,
  async run(input, host) {
    if (host.ci) {
      const hint = "Run this command on the machine that holds the runs root.";
      fail(problem("logs_restricted", "A task's streams may hold patient data, and CI logs are shared.", { hint }));
    }
    const warnings: Problem[] = [];
    const run = await findRun(asOwner(host, input), openRunsRoot(loadSettings(input.config)), input.run, warnings);
    return { ...logsOf(detailOf(run), input), warnings };
  },
  view: (logs, input) => ({
    outcome: "neutral",
    title: `${logs.call}, attempt ${logs.attempt}: ${logs.state}`,
    blocks: (["command", "stdout", "stderr"] as const).flatMap((name): Block[] => {
      const stream = logs[name];
      if (!stream?.bytes) return [];
      const part = stream.bytes > input.bytes ? ` (the last ${formatBytes(input.bytes)} of ${stream.file})` : "";
      return [{ kind: "code", title: TITLES[name] + part, text: stream.text }];
    }),
  }),
});
