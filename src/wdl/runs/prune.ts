import { renameSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Digest, digestOf } from "../../core/digest.ts";
import { listFolder, removeTree } from "../../core/tree.ts";
import { bytesUnder } from "../../isolation/live-tree.ts";
import type { PrivateRoot } from "../private-root.ts";
import { type Run, runSchema } from "./history.ts";
import { readRecord } from "./record.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
/** A run takes this prefix before it is removed, so that a crash leaves no half of one in the history. */
const DOOMED = ".pruned-";

export const prunedRunSchema = runSchema
  .pick({ id: true, status: true, bundle: true, started_at: true, manifest_digest: true })
  .extend({ bytes: z.int() });

export interface Retention {
  /** How many of the newest finished runs stay, whatever their age. */
  keep: number;
  olderThanDays: number;
}

export interface PrunePlan {
  runs: z.output<typeof prunedRunSchema>[];
  digest: Digest;
}

/**
 * `runs` are newest first. One whose record says `running` is never chosen. That includes a dead run that could not
 * be cleared up, since only its record leads to its containers.
 */
export function expired(runs: readonly Run[], { keep, olderThanDays }: Retention, now: number): Run[] {
  return runs
    .filter(({ status, folder }) => (status === "interrupted" ? readRecord(folder).status : status) !== "running")
    .slice(keep)
    .filter(({ finished_at, started_at }) => Date.parse(finished_at ?? started_at) <= now - olderThanDays * DAY_MS);
}

/** The digest covers exactly what would go, so it holds for as long as the same runs are chosen. */
export function planPruning(owner: string, chosen: readonly Run[]): PrunePlan {
  const runs = chosen.map((run) => prunedRunSchema.parse({ ...run, bytes: bytesUnder(run.folder) }));
  return { runs, digest: digestOf({ schema: "benchlock.prune-plan.v1", owner, runs }) };
}

export function prune(root: PrivateRoot, { runs }: PrunePlan): void {
  for (const { id } of runs) {
    root.recheck();
    renameSync(join(root.path, id), join(root.path, DOOMED + id));
  }
  for (const name of listFolder(root.path).filter((it) => it.startsWith(DOOMED))) removeTree(join(root.path, name));
}
