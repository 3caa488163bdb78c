import type { Host } from "../core/host.ts";
import { fail } from "../core/problems.ts";
import { requireFreeSpace } from "../core/tree.ts";
import { problem } from "../isolation/codes.ts";
import { DISK_RESERVE } from "../isolation/defaults.ts";
import { chooseDriver } from "../isolation/drivers/choose.ts";
import { CleanupRecord } from "./cleanup-record.ts";
import type { Sandbox, SandboxRequest } from "./executor.ts";
import { sandboxOn } from "./local.ts";

/** Chooses a driver and starts its probes. Whoever opens a sandbox closes it, whatever happens. */
export async function openSandbox(host: Host, request: SandboxRequest): Promise<Sandbox> {
  if (process.platform !== "linux") {
    const hint = "Run this command on Linux. Commands that start no tool run anywhere.";
    fail(problem("sandbox_unavailable", "Tools are started only on Linux.", { hint }));
  }
  requireFreeSpace(request.workFolder, 2 * DISK_RESERVE, "Free some space, or write to another disk.");
  const record = CleanupRecord.begin(host, request.planDigest);
  try {
    return sandboxOn(await chooseDriver(host, request, record), host, request, record);
  } catch (error) {
    record.remove();
    throw error;
  }
}
