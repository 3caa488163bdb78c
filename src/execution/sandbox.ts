import type { Host } from "../core/host.ts";
import { fail } from "../core/problems.ts";
import { requireFreeSpace } from "../core/tree.ts";
import { problem } from "../isolation/codes.ts";
import { DISK_RESERVE } from "../isolation/defaults.ts";
import { chooseDriver } from "../isolation/drivers/choose.ts";
import { CleanupRecord } from "./cleanup-record.ts";
import type { Executor, Sandbox, SandboxRequest } from "./executor.ts";
import { type LocalSandbox, sandboxOn } from "./local.ts";
import type { ExecutorName } from "./names.ts";

type Opener = (local: LocalSandbox, host: Host, request: SandboxRequest, record: CleanupRecord) => Promise<Executor>;

const OPENERS: Record<ExecutorName, Opener> = {
  local: async (local) => local,
  slurm: async (...args) => (await import("./slurm/executor.ts")).openSlurm(...args),
};

/** Chooses a driver and starts its probes. Whoever opens a sandbox closes it, whatever happens. */
export async function openSandbox(host: Host, request: SandboxRequest): Promise<Sandbox> {
  if (process.platform !== "linux") {
    const hint = "Run this command on Linux. Commands that start no tool run anywhere.";
    fail(problem("sandbox_unavailable", "Tools are started only on Linux.", { hint }));
  }
  requireFreeSpace(request.workFolder, 2 * DISK_RESERVE, "Free some space, or write to another disk.");
  const record = CleanupRecord.begin(host, request.planDigest);
  let local: LocalSandbox | undefined;
  try {
    local = sandboxOn(await chooseDriver(host, request, record), host, request, record);
    const { executor = "local" } = request;
    const opened = await OPENERS[executor](local, host, request, record);
    // After a failure the record stays, so that clean-up can try again.
    return { ...local, ...opened, executor, close: () => opened.close().then(() => record.remove()) };
  } catch (error) {
    await local?.close();
    record.remove();
    throw error;
  }
}

export async function withSandbox<Result>(
  host: Host,
  request: SandboxRequest,
  work: (sandbox: Sandbox) => Promise<Result>,
): Promise<Result> {
  const sandbox = await openSandbox(host, request);
  return work(sandbox).finally(sandbox.close);
}
