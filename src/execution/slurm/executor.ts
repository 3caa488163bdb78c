import type { Host } from "../../core/host.ts";
import type { CleanupRecord } from "../cleanup-record.ts";
import type { Executor, SandboxRequest } from "../executor.ts";
import type { LocalSandbox } from "../local.ts";
import { SlurmClient } from "./client.ts";
import { Jobs } from "./jobs.ts";
import { slurmSettingsSchema } from "./settings.ts";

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
  const jobs = new Jobs(host, local, { client, settings, longestMinutes });
  return {
    capacity: { cpus: Number.POSITIVE_INFINITY, memory_bytes: Number.POSITIVE_INFINITY },
    width: settings.max_queued,
    // Slurm does the scheduling.
    inTurn: async (_, signal, work) => (signal.aborted ? undefined : work()),
    run: (step) => (step.channel ? local.run(step) : jobs.run(step)),
    close: () => jobs.close().finally(local.close),
  };
}
