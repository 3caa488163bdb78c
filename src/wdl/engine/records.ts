import * as z from "zod";
import { confinedPathSchema, countSchema, sha256Schema } from "../../core/schemas.ts";
import { WORK_STATES } from "../../execution/tally.ts";
import { placementSchema } from "../../isolation/spec.ts";

export const taskRecordSchema = z.object({
  call: z.string().describe("The call, with its scatter indices, under the calls of any enclosing workflows."),
  task: z.string(),
  image: z.string().nullable().describe("As the task names it."),
  resolved_image: z.string().nullable().describe("Null when the task ran on the host's system folders."),
  exit_code: z.int().nullable().describe("Null when the task was stopped, or never started."),
  seconds: z.number(),
  ...placementSchema.shape,
  problem: z.string().optional().describe("The code of what ended it."),
  cpus: z.number(),
  memory_bytes: countSchema,
  clamped: z.record(z.string(), z.number()).describe("What it asked for, where it was given less."),
  ignored: z.array(z.string()).describe("Keys of its runtime section that had no effect."),
  logs: confinedPathSchema.describe("The evidence's folder with its command and its streams."),
  retried: z.array(confinedPathSchema).optional().describe("The like folder of each earlier attempt, which failed."),
  attempts: z
    .array(
      z.object({
        exit_code: z.int().nullable(),
        seconds: z.number(),
        ...placementSchema.shape,
        logs: confinedPathSchema,
      }),
    )
    .optional()
    .describe("Each attempt in turn, when there was more than one."),
  reused: z.literal(true).optional().describe("It did not run again. Its figures are those of the run that did."),
});

/** A task as it stands now. */
export const taskStatusSchema = taskRecordSchema
  .pick({ exit_code: true, seconds: true, node: true, problem: true, logs: true, reused: true })
  .partial()
  .extend({
    ...taskRecordSchema.pick({ call: true, task: true }).shape,
    state: z.enum(WORK_STATES).describe("A task is `stopped` when the run ended before it did."),
    attempt: countSchema.describe("The number of its latest attempt, or 0 before the first."),
  });

export const artifactSchema = z.object({
  output: z.string(),
  path: confinedPathSchema.describe("In the evidence folder."),
  size: countSchema,
  sha256: sha256Schema,
});

export type TaskRecord = z.output<typeof taskRecordSchema>;
export type TaskStatus = z.output<typeof taskStatusSchema>;
export type Artifact = z.output<typeof artifactSchema>;

export function statusOf(record: TaskRecord): TaskStatus {
  const state = record.problem === undefined ? "done" : record.problem === "cancelled" ? "stopped" : "failed";
  return taskStatusSchema.parse({ ...record, state, attempt: (record.retried?.length ?? 0) + 1 });
}
