import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as z from "zod";
import { errorCode, problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { fail, type Problem } from "../../core/problems.ts";
import { listFolder } from "../../core/tree.ts";
import { configuredRoot, openPrivateRoot, type PrivateRoot } from "../private-root.ts";
import type { Settings } from "../settings.ts";
import { problem } from "./codes.ts";
import { isAlive, POLL_MS } from "./liveness.ts";
import { CANCEL_REQUEST, RECORD, RUN_ID, type RunRecord, readRecord, runRecordSchema } from "./record.ts";

/** Long enough to stop containers and to hash the logs that are kept. */
const CANCEL_SECONDS = 60;

export const runSchema = runRecordSchema.omit({ schema: true, process: true }).extend({
  folder: z.string().describe("Holds `run.json` and the `evidence` folder."),
});

export type Run = z.output<typeof runSchema>;

/** History needs the runs root alone, so it outlives the input mounts. */
export function openRunsRoot(settings: Settings): PrivateRoot {
  return openPrivateRoot(configuredRoot(settings, "runs_root"), "runs root");
}

/** The owner's runs, newest first. `problems` are those of records that could not be read or settled. */
export async function listRuns(host: Host, root: PrivateRoot): Promise<{ runs: Run[]; problems: Problem[] }> {
  const runs: Run[] = [];
  const problems: Problem[] = [];
  for (const id of listFolder(root.path).filter((name) => RUN_ID.test(name))) {
    try {
      const record = readRecord(`${root.path}/${id}`);
      if (record.owner === host.owner) runs.push(await observe(host, root, id, record, problems));
    } catch (error) {
      // A run that is starting, or being pruned, has no record.
      if (errorCode(error) !== "ENOENT") problems.push(...problemsOf(error));
    }
  }
  return { runs: runs.sort((a, b) => Date.parse(b.started_at) - Date.parse(a.started_at)), problems };
}

/** Another owner's run is not told apart from one that does not exist. */
export async function findRun(host: Host, root: PrivateRoot, id: string, problems: Problem[] = []): Promise<Run> {
  const folder = join(root.path, id);
  const record = existsSync(join(folder, RECORD)) ? readRecord(folder) : undefined;
  if (record?.owner === host.owner) return observe(host, root, id, record, problems);
  const hint = "`benchlock runs list` shows the runs of this owner.";
  return fail(problem("run_not_found", `There is no run ${id}.`, { hint }));
}

/** Asks a run to stop, and waits until it has. A run that had already ended stays as it was. */
export async function cancelRun(host: Host, root: PrivateRoot, id: string, problems: Problem[]): Promise<Run> {
  const deadline = Date.now() + CANCEL_SECONDS * 1000;
  for (;;) {
    const run = await findRun(host, root, id, problems);
    if (run.status !== "running") return run;
    if (Date.now() > deadline) {
      const hint = "The request stands. Look again with `benchlock runs show`.";
      fail(problem("run_still_running", `The run has not stopped after ${CANCEL_SECONDS} s.`, { hint }));
    }
    writeFileSync(join(run.folder, CANCEL_REQUEST), "", { flag: "a" });
    await setTimeout(POLL_MS, undefined, { signal: host.signal });
  }
}

export function runOf(folder: string, { schema, process, ...record }: RunRecord): Run {
  return { ...record, folder };
}

/** Whoever first looks at a run whose process has died records that, and clears up after it. */
async function observe(
  host: Host,
  root: PrivateRoot,
  id: string,
  record: RunRecord,
  problems: Problem[],
): Promise<Run> {
  const folder = `${root.path}/${id}`;
  if (record.status !== "running" || isAlive(folder, record.process)) return runOf(folder, { ...record, id });
  const { interrupt } = await import("./interruption.ts");
  return runOf(folder, { ...(await interrupt(host, root, folder, problems)), id });
}
