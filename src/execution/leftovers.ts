import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { problemsOf } from "../core/errors.ts";
import type { Host } from "../core/host.ts";
import { Failure, type Problem } from "../core/problems.ts";
import { livingPid } from "../core/process-identity.ts";
import { plural } from "../core/text.ts";
import { removeTree } from "../core/tree.ts";
import { problem } from "../isolation/codes.ts";
import { ENGINES } from "../isolation/drivers/names.ts";
import { connectDocker, connectEngine, connectPodman, type Engine } from "../isolation/engine/connect.ts";
import { type Labels, removeLabelled } from "../isolation/engine/labels.ts";
import { endProcessesUnder, kill, settles } from "../isolation/processes.ts";
import { CleanupRecord, ownerOf } from "./cleanup-record.ts";
import { livenessOf } from "./owner.ts";

export interface Leftovers {
  containers: number;
  volumes: number;
  jobs: number;
  processes: number;
  folders: number;
  /** What could not be removed. */
  problems: Problem[];
}

/**
 * Removes what killed runs left, and checks that it is gone. With a token, that is what its invocation started, and no
 * engine is asked unless it used one. Without, it is whatever a dead process started.
 */
export async function removeLeftovers(host: Host, { token }: { token?: string } = {}): Promise<Leftovers> {
  const found: Leftovers = { containers: 0, volumes: 0, jobs: 0, processes: 0, folders: 0, problems: [] };
  if (process.platform !== "linux") return found;
  const chosen = (labels: Labels) =>
    token === undefined ? livenessOf(ownerOf(labels)) === "dead" : labels["benchlock.token"] === token;
  const records = CleanupRecord.all(host).filter(({ labels }) => chosen(labels));
  if (token !== undefined && records.length === 0) return found;
  const own = CleanupRecord.begin(host);
  const sweep = async (engine: Engine) => {
    const { containers, volumes, left } = await removeLabelled(engine, "benchlock.token", chosen).finally(engine.close);
    found.containers += containers;
    found.volumes += volumes;
    if (left > 0) throw incomplete(`${engine.api.name} still has ${left} of the containers and volumes.`);
  };
  const report = (error: unknown) => void found.problems.push(...problemsOf(error));
  for (const record of records) {
    const { engine, socket } = record.note;
    const before = found.problems.length;
    found.jobs += (await cancelJobs(host, record).catch(report)) ?? 0;
    if (engine) await (socket ? connectDocker(socket) : connectPodman(host, own.folder)).then(sweep).catch(report);
    // Even when the engine is away: a work folder may hold an opened truth.
    try {
      found.processes += await endProcesses(record);
      found.folders += removeWorkFolder(record);
    } catch (error) {
      report(error);
    }
    if (found.problems.length === before) record.remove();
    for (const it of found.problems.slice(before)) it.file ??= record.folder;
  }
  // Labels outlive a record that went with the temporary folder.
  for (const name of token === undefined ? ENGINES : []) {
    await connectEngine(host, name, own.folder).then(
      (engine) => sweep(engine).catch(report),
      () => {},
    );
  }
  own.remove();
  return found;
}

async function cancelJobs({ env }: Host, { note: { slurm } }: CleanupRecord): Promise<number> {
  if (!slurm) return 0;
  const { SlurmClient, jobsLeft } = await import("./slurm/client.ts");
  const cancelled = await new SlurmClient({ ...env, SLURM_CONF: slurm.conf }, slurm.job_name).cancelAll();
  return cancelled ?? Promise.reject(jobsLeft());
}

async function endProcesses(record: CleanupRecord): Promise<number> {
  const living = () => record.leaders().flatMap((identity) => livingPid(identity) ?? []);
  const leaders = living();
  for (const pid of leaders) kill(-pid);
  await settles(() => living().length === 0);
  const { ended, left } = record.note.folder ? await endProcessesUnder(record.note.folder) : { ended: 0, left: 0 };
  const undying = left + living().length;
  if (undying > 0) throw incomplete(`${plural(undying, "process", "processes")} of a killed run did not end.`);
  return leaders.length + ended;
}

function removeWorkFolder(record: CleanupRecord): number {
  const { folder } = record.note;
  // While the sandbox's randomly named folder is there, the work folder is the dead run's and no later run's.
  const isThere = folder !== undefined && existsSync(folder);
  if (isThere) removeTree(dirname(folder));
  return Number(isThere);
}

function incomplete(message: string): Failure {
  return new Failure([problem("cleanup_incomplete", message, { hint: "Run `benchlock cleanup` again in a moment." })]);
}
