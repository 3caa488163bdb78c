import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Host } from "../core/host.ts";
import { Failure, type Problem } from "../core/problems.ts";
import { removeTree } from "../core/tree.ts";
import type { DriverName } from "../isolation/drivers/names.ts";
import type { IsolationRecord } from "../isolation/spec.ts";
import type { SandboxRequest } from "./executor.ts";
import { openSandbox } from "./sandbox.ts";

export interface Trial {
  driver: DriverName;
  /** Present when its probes passed. */
  isolation?: IsolationRecord;
  problems: readonly Problem[];
}

/** Opens a sandbox as a run would, and runs its probes. */
export async function trySandbox(host: Host, driver: DriverName, profile: SandboxRequest["profile"]): Promise<Trial> {
  const workFolder = mkdtempSync(join(tmpdir(), "benchlock-doctor-"));
  try {
    const sandbox = await openSandbox(host, { isolation: driver, profile, workFolder, planDigest: "", images: [] });
    return { driver, isolation: await sandbox.proof().finally(sandbox.close), problems: [] };
  } catch (error) {
    host.signal.throwIfAborted();
    if (error instanceof Failure) return { driver, problems: error.problems };
    throw error;
  } finally {
    removeTree(workFolder);
  }
}
