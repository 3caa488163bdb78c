import { setMaxListeners } from "node:events";
import { mkdtempSync } from "node:fs";
import { availableParallelism, hostname, totalmem } from "node:os";
import { join } from "node:path";
import type { Host } from "../core/host.ts";
import { canonicalPath } from "../core/paths.ts";
import { removeTree } from "../core/tree.ts";
import { BASE } from "../isolation/defaults.ts";
import { type Driver, toolUser } from "../isolation/driver.ts";
import { confines } from "../isolation/drivers/names.ts";
import { FileOwnership } from "../isolation/layout/file-ownership.ts";
import { confinedLayout, openLayout, type Shared } from "../isolation/layout/layout.ts";
import { hostRoot, writeSharedFiles } from "../isolation/layout/mounts.ts";
import { Proof } from "../isolation/probes/proof.ts";
import type { Step, StepResult } from "../isolation/spec.ts";
import type { CleanupRecord } from "./cleanup-record.ts";
import type { Sandbox, SandboxRequest } from "./executor.ts";
import { Scheduler } from "./scheduler.ts";
import { supervise } from "./supervisor/supervise.ts";

/** What a cluster's executor builds on. */
export interface LocalSandbox extends Sandbox {
  /** Private, and in the work folder. */
  folder: string;
  /** What opens the same driver on a node. */
  request: SandboxRequest;
  addNode: Proof["addNode"];
}

/** The local executor: steps run on this machine, under a driver that is open already. */
export function sandboxOn(driver: Driver, outer: Host, request: SandboxRequest, record: CleanupRecord): LocalSandbox {
  const confined = confines(driver.name);
  const closing = new AbortController();
  const host = { ...outer, signal: AbortSignal.any([outer.signal, closing.signal]) };
  setMaxListeners(0, host.signal);
  const work = canonicalPath(request.workFolder);
  const folder = mkdtempSync(join(work, "sandbox-"));
  record.add({ folder });
  const shared: Shared = {
    folder,
    hidden: [work],
    hasTmpfs: driver.enforces.includes("tmpfs_limit"),
    sharedFiles: writeSharedFiles(folder, driver.user),
    hostRoot: hostRoot(),
    ownership: driver.sharesAccess ? undefined : new FileOwnership(host, toolUser(), folder),
  };
  const pending: Promise<unknown>[] = [];
  const tracked = (result: Promise<StepResult>) => {
    pending.push(result.catch(() => {}));
    return result;
  };
  const execute = async (step: Step, onController?: (pid: number) => void): Promise<StepResult> => {
    step.onStart?.();
    const layout = confined ? await confinedLayout(step, shared) : openLayout(step, shared);
    try {
      const result = await supervise(host, driver, step, layout, { owner: shared.ownership?.user, onController });
      return { ...result, node: hostname() };
    } finally {
      // What cannot be removed now goes with the sandbox's folder.
      pending.push(layout.release().catch(() => {}));
    }
  };
  const proof = new Proof(host, driver, request, folder, (step) => tracked(execute(step)));
  const capacity = { cpus: availableParallelism(), memory_bytes: totalmem() };
  const scheduler = new Scheduler(capacity);
  return {
    driver: driver.name,
    executor: "local",
    folder,
    request: { ...request, isolation: driver.name, executor: "local", workFolder: work, findings: driver.findings },
    addNode: (node, isolation) => proof.addNode(node, isolation),
    capacity,
    width: Math.min(64, 4 * capacity.cpus),
    inTurn: (needs, signal, work) => scheduler.run(needs, signal, work),
    base: (stage) => (confined ? BASE : stage),
    proof: () => proof.passed,
    run: (step) =>
      tracked(
        confined && step.controller
          ? execute(step, (pid) => proof.addController(pid))
          : proof.passed.then(() => execute(step)),
      ),
    async close() {
      closing.abort();
      await proof.passed.catch(() => {});
      // A step that is still ending adds its removal to the list.
      for (const work of pending) await work;
      await driver.close().finally(() => removeTree(folder));
    },
  };
}
