import { randomBytes } from "node:crypto";
import { closeSync, constants, openSync, readSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { problem } from "../../core/codes.ts";
import { readBounded, writeAtomic } from "../../core/files.ts";
import { KiB, MAX_RECORD_BYTES } from "../../core/limits.ts";
import { fail } from "../../core/problems.ts";
import { digestSchema, problemSchema } from "../../core/schemas.ts";

/** What a run's folder holds. */
export const RECORD = "run.json";
export const EVIDENCE = "evidence";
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
  const file = `${folder}/${RECORD}`;
  const text = textOf(file);
  try {
    return runRecordSchema.parse(JSON.parse(text));
  } catch (error) {
    const hint = "Remove the run's folder by hand.";
    return fail(problem("record_corrupt", "The run's record is damaged.", { file, hint }), error);
  }
}

const scratch = Buffer.allocUnsafe(16 * KiB);

/** Nearly every record fits one read, which takes a third of the time of asking for its size first. */
function textOf(file: string): string {
  const fd = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const length = readSync(fd, scratch, 0, scratch.length, 0);
    if (length < scratch.length) return scratch.toString("utf8", 0, length);
    return readBounded(file, MAX_RECORD_BYTES, { noFollow: true }).toString();
  } finally {
    closeSync(fd);
  }
}

export function writeRecord(folder: string, record: RunRecord): void {
  writeAtomic(join(folder, RECORD), `${JSON.stringify(record, null, 2)}\n`, { mode: 0o600 });
}
