import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { readBounded } from "../../core/files.ts";
import { MAX_RECORD_BYTES } from "../../core/limits.ts";
import { parseLines } from "../../core/records.ts";
import { compareText } from "../../core/text.ts";
import type { Evidence } from "../../evidence/verify.ts";
import { statusOf, type TaskStatus, taskRecordSchema, taskStatusSchema } from "../engine/records.ts";
import type { Run } from "./history.ts";
import { TASK_STATES } from "./record.ts";

export function noteTask(folder: string, status: TaskStatus): void {
  try {
    appendFileSync(join(folder, TASK_STATES), `${JSON.stringify(status)}\n`, { mode: 0o600 });
  } catch {
    // Only `runs show` reads it. A disk that is failing stops the run itself, with a better message.
  }
}

/** Each task's latest state. The manifest, once there is one, has the last word on those that it lists. */
export function tasksOf({ folder, status }: Run, evidence?: Evidence): TaskStatus[] {
  const file = join(folder, TASK_STATES);
  const text = existsSync(file) ? readBounded(file, MAX_RECORD_BYTES, { noFollow: true }).toString() : "";
  const noted = parseLines(text, taskStatusSchema).map((task): TaskStatus => {
    const abandoned = status !== "running" && (task.state === "queued" || task.state === "running");
    return abandoned ? { ...task, state: "stopped", logs: undefined } : task;
  });
  const recorded = z.array(taskRecordSchema).parse(evidence?.manifest.tasks ?? []);
  const latest = new Map([...noted, ...recorded.map(statusOf)].map((task) => [task.call, task]));
  return [...latest.values()].sort((a, b) => compareText(a.call, b.call));
}
