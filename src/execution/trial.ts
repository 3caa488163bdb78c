import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../core/host.ts";
import { Failure, type Problem } from "../core/problems.ts";
import { withNewFolder } from "../core/tree.ts";
import type { Isolation } from "../isolation/drivers/names.ts";
import { PROBE_LIMITS } from "../isolation/probes/confirm.ts";
import type { IsolationRecord, Step } from "../isolation/spec.ts";
import type { SandboxRequest } from "./executor.ts";
import { isCluster, workParentFor } from "./names.ts";
import { withSandbox } from "./sandbox.ts";

type TrialRequest<Name> = Pick<SandboxRequest, "profile" | "executor" | "slurmSettings"> & {
  isolation: Name;
  images?: string[];
};

export interface Trial<Name> {
  driver: Name;
  /** Present when its probes passed. */
  isolation?: IsolationRecord;
  problems: readonly Problem[];
}

/** Opens a sandbox as a run would, and runs its probes. On a cluster, one small job runs them on a node too. */
export async function trySandbox<Name extends Isolation>(
  host: Host,
  request: TrialRequest<Name>,
): Promise<Trial<Name>> {
  const driver = request.isolation;
  const prove = (workFolder: string) =>
    withSandbox(host, { images: [], ...request, workFolder, planDigest: "" }, async (sandbox) => {
      const isolation = await sandbox.proof();
      const { problem } = isCluster(request.executor) ? await sandbox.run(idleStep(workFolder)) : {};
      return problem ? { driver, problems: [problem] } : { driver, isolation, problems: [] };
    });
  return withNewFolder(join(workParentFor(request.executor), "benchlock-doctor-"), prove).catch((error) => {
    host.signal.throwIfAborted();
    if (error instanceof Failure) return { driver, problems: error.problems };
    throw error;
  });
}

function idleStep(stage: string): Step {
  const source = mkdtempSync(join(stage, "work-"));
  return {
    ...{ label: "The trial step", argv: ["/bin/true"], env: {}, cwd: "work", stage, readOnly: [], hidden: [] },
    writable: [{ source, target: "work", maxBytes: PROBE_LIMITS.output_bytes, backing: "disk" }],
    limits: PROBE_LIMITS,
    logFile: join(stage, "log"),
  };
}
