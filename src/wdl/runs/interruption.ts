import { join } from "node:path";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { failIfAny, type Problem } from "../../core/problems.ts";
import { removeTree } from "../../core/tree.ts";
import { WORK } from "../../evidence/names.ts";
import { removeLeftovers } from "../../execution/leftovers.ts";
import type { PrivateRoot } from "../private-root.ts";
import { problem } from "./codes.ts";
import { EVIDENCE, type RunRecord, readRecord, writeRecord } from "./record.ts";

/** Settles a run whose process is gone: ends what it left running, drops its snapshots, and never starts it again. */
export async function interrupt(
  host: Host,
  root: PrivateRoot,
  folder: string,
  problems: Problem[],
): Promise<RunRecord> {
  // The process may have finished its record just before it ended.
  const record = readRecord(folder);
  if (record.status !== "running") return record;
  const { code, message } = problem("run_interrupted", "The run's process ended before the run did.");
  const settled: RunRecord = {
    ...record,
    status: "interrupted",
    finished_at: new Date().toISOString(),
    causes: [{ code, message }],
  };
  try {
    root.recheck();
    failIfAny((await removeLeftovers(host, { token: record.process.token })).problems);
    removeTree(join(folder, EVIDENCE, WORK));
    // Last, so that whatever could not be cleared is tried again by the next command that looks.
    writeRecord(folder, settled);
  } catch (error) {
    problems.push(...problemsOf(error));
  }
  return settled;
}
