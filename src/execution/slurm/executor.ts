import { setMaxListeners } from "node:events";
import { createReadStream, mkdtempSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import type { Step, StepResult } from "../../isolation/spec.ts";
import type { CleanupRecord } from "../cleanup-record.ts";
import type { Executor, SandboxRequest } from "../executor.ts";
import type { LocalSandbox } from "../local.ts";
import { Scheduler } from "../scheduler.ts";
import { stops } from "../supervisor/outcome.ts";
import { jobsLeft, SlurmClient } from "./client.ts";
import { stopped } from "./job-end.ts";
import { runAsJob } from "./jobs.ts";
import { Queue } from "./queue.ts";
import { emptyLogs } from "./restart.ts";
import { slurmSettingsSchema } from "./settings.ts";

const ONE_JOB = { cpus: 1, memory_bytes: 0 };

/** Each step is a job. `local` has the driver that the nodes use too, and runs the steps that talk to benchlock. */
export async function openSlurm(
  local: LocalSandbox,
  host: Host,
  request: SandboxRequest,
  record: CleanupRecord,
): Promise<Executor> {
  const settings = slurmSettingsSchema.parse(request.slurmSettings?.() ?? {});
  const jobName = `benchlock-${record.labels["benchlock.run"]}`;
  const client = new SlurmClient(host.env, jobName);
  const longestMinutes = await client.longestJob(settings.partition, host.signal);
  record.add({ slurm: { job_name: jobName, conf: host.env.SLURM_CONF } });
  const queue = new Queue(client, settings.controller_wait_seconds);
  const proofs = mkdtempSync(join(local.folder, "nodes-"));
  const cluster = { host, local, client, queue, settings, longestMinutes, proofs, oneSbatch: pLimit(1) };
  const room = new Scheduler({ ...ONE_JOB, cpus: settings.max_queued });
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const steps: Promise<unknown>[] = [];
  const dismissWatcher = client.cancelOnDeath();

  async function runInTurn(step: Step): Promise<StepResult> {
    await local.proof();
    const signal = AbortSignal.any([host.signal, closing.signal, ...(step.signal ? [step.signal] : [])]);
    emptyLogs(step);
    const result = await room
      .run(ONE_JOB, signal, () => runAsJob(cluster, step, signal))
      .catch((error) => stopped(problemsOf(error)[0]));
    if (step.relay) for await (const text of createReadStream(step.logFile, "utf8")) host.toolOutput(text);
    if (result && !signal.aborted) return result;
    return { ...result, ...stopped(stops(step.label, step.limits).cancelled()) };
  }

  async function close(): Promise<void> {
    closing.abort();
    await Promise.all(steps);
    queue.close();
    const cancelled = await client.cancelAll().finally(dismissWatcher);
    if (cancelled === undefined && !queue.sawAllEnd) throw jobsLeft();
  }

  return {
    capacity: { cpus: Number.POSITIVE_INFINITY, memory_bytes: Number.POSITIVE_INFINITY },
    width: settings.max_queued,
    // Slurm does the scheduling.
    inTurn: async (_, signal, work) => (signal.aborted ? undefined : work()),
    run(step) {
      if (step.channel) return local.run(step);
      const result = runInTurn(step);
      steps.push(result.catch(() => {}));
      return result;
    },
    close: () => close().finally(local.close),
  };
}
