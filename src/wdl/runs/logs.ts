import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { readPart } from "../../core/files.ts";
import { fail } from "../../core/problems.ts";
import { countSchema } from "../../core/schemas.ts";
import { quote, some } from "../../core/text.ts";
import { taskStatusSchema } from "../engine/records.ts";
import { COMMAND, STDERR, STDOUT } from "../engine/work-folder.ts";
import { problem } from "./codes.ts";
import type { RunDetail } from "./detail.ts";
import { EVIDENCE } from "./record.ts";

const streamSchema = z.object({
  file: z.string(),
  bytes: countSchema.describe("Of the whole file."),
  text: z.string().describe("Its end, or all of it."),
});

export const logsSchema = z.object({
  ...taskStatusSchema.pick({ call: true, state: true, attempt: true }).shape,
  command: streamSchema.optional(),
  stdout: streamSchema.optional().describe("Absent when it is an output, and too large for a log."),
  stderr: streamSchema.optional(),
});

/** What one attempt of a task was given and has printed so far; by default, the latest. */
export function logsOf(
  run: RunDetail,
  { call, attempt, bytes }: { call: string; attempt?: number; bytes: number },
): z.output<typeof logsSchema> {
  const { tasks } = run;
  const task = tasks.find((it) => it.call === call);
  if (!task) {
    const calls = tasks.map((it) => it.call);
    const hint = `Its tasks are ${some(calls, 12) || "none so far"}.`;
    fail(problem("task_not_found", `The run has no task ${quote(call)}.`, { hint }));
  }
  const wanted = attempt ?? task.attempt;
  const folder = wanted < task.attempt ? `tasks/${call}/attempt-${wanted}` : task.logs;
  if (!folder || wanted > task.attempt) {
    const message = `${quote(call)} is ${task.state}, and has no logs${attempt ? ` of an attempt ${attempt}` : ""}.`;
    fail(problem("task_not_found", message));
  }
  const [command, stdout, stderr] = [COMMAND, STDOUT, STDERR].map((name) =>
    endOf(join(run.folder, EVIDENCE, folder, name), bytes),
  );
  return { call, state: wanted < task.attempt ? "failed" : task.state, attempt: wanted, command, stdout, stderr };
}

function endOf(file: string, maxBytes: number): z.output<typeof streamSchema> | undefined {
  if (!existsSync(file)) return undefined;
  const { part, size } = readPart(file, "end", maxBytes, { noFollow: true });
  return { file, bytes: size, text: part.toString() };
}
