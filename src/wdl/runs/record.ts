import { randomBytes } from "node:crypto";
import * as z from "zod";
import { readStored, writeStored } from "../../core/records.ts";
import { digestSchema, problemSchema } from "../../core/schemas.ts";

/** What a run's folder holds. */
export const RECORD = "run.json";
export const EVIDENCE = "evidence";
/** A line for each change in a task's state. */
export const TASK_STATES = "tasks.jsonl";
/** Its presence asks the run to stop. Unlike a signal, it reaches a run on another machine, and only that run. */
export const CANCEL_REQUEST = "cancel";

export const RUN_STATUSES = ["running", "succeeded", "failed", "cancelled", "interrupted"] as const;

export const RUN_ID = /^\d{8}-\d{6}-[0-9a-f]{8}$/;
export const runIdSchema = z.string().regex(RUN_ID, "must be a run's ID, as `benchlock runs list` shows it");

/** Small, since a listing reads every one. The plan and the results are in the evidence that it names. */
export const runRecordSchema = z.object({
  schema: z.literal("benchlock.run.v1"),
  id: runIdSchema,
  owner: z.string(),
  status: z.enum(RUN_STATUSES),
  bundle: z.string(),
  bundle_digest: digestSchema,
  plan_digest: digestSchema,
  manifest_digest: digestSchema.optional(),
  resumes: runIdSchema.optional().describe("The run whose finished tasks it reuses."),
  started_at: z.string(),
  finished_at: z.string().optional(),
  causes: z.array(problemSchema).describe("Why it did not succeed."),
  process: z.object({
    /** Where `identity` means something: one boot of one kernel, and one PID namespace. */
    machine: z.string(),
    identity: z.string(),
    /** Labels the run's containers. */
    token: z.string(),
  }),
});

export type RunRecord = z.output<typeof runRecordSchema>;

/** Starts with the time, so that IDs sort as their runs began. */
export function newRunId(now: Date): string {
  const [day, time] = now.toISOString().replace(/[-:]/g, "").split(/[T.]/);
  return `${day}-${time}-${randomBytes(4).toString("hex")}`;
}

export function readRecord(folder: string): RunRecord {
  return readStored(`${folder}/${RECORD}`, runRecordSchema);
}

export function writeRecord(folder: string, record: RunRecord): void {
  writeStored(`${folder}/${RECORD}`, record);
}
