import { setMaxListeners } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../core/host.ts";
import { canonicalPath } from "../core/paths.ts";
import { fail } from "../core/problems.ts";
import { removeTree, requireFreeSpace } from "../core/tree.ts";
import { problem } from "../isolation/codes.ts";
import { BASE, DISK_RESERVE } from "../isolation/defaults.ts";
import { type Driver, isRoot, toolUser } from "../isolation/driver.ts";
import { chooseDriver } from "../isolation/drivers/index.ts";
import { Lender } from "../isolation/layout/file-ownership.ts";
import { confinedLayout, openLayout, type Site } from "../isolation/layout/layout.ts";
import { writeSharedFiles } from "../isolation/layout/mounts.ts";
import { Proof } from "../isolation/probes/proof.ts";
import type { Sandbox, SandboxRequest, Step, StepResult } from "../isolation/spec.ts";
import { RunRecord } from "./cleanup-record.ts";
import { supervise } from "./supervisor/supervise.ts";

/** Chooses a driver and starts its probes. Whoever opens a sandbox closes it, whatever happens. */
export async function openSandbox(host: Host, request: SandboxRequest): Promise<Sandbox> {
  if (process.platform !== "linux") {
    const hint = "Run this command on Linux. Commands that start no tool run anywhere.";
    fail(problem("sandbox_unavailable", "Tools are started only on Linux.", { hint }));
  }
  requireFreeSpace(request.workFolder, 2 * DISK_RESERVE, "Free some space, or write to another disk.");
  const record = RunRecord.begin(host, request.planDigest);
  try {
    return sandboxOn(await chooseDriver(host, request, record), host, request, record);
  } catch (error) {
    record.remove();
    throw error;
  }
}

export function sandboxOn(driver: Driver, outer: Host, request: SandboxRequest, record: RunRecord): Sandbox {
  const confined = driver.name !== "none";
  const closing = new AbortController();
  const host = { ...outer, signal: AbortSignal.any([outer.signal, closing.signal]) };
  setMaxListeners(0, host.signal);
  const work = canonicalPath(request.workFolder);
  const folder = mkdtempSync(join(work, "sandbox-"));
  record.add({ folder });
  const site: Site = {
    folder,
    hidden: [work],
    sharedFiles: writeSharedFiles(folder, driver.user),
    lender: needsLender(driver) ? new Lender(host, toolUser(), folder) : undefined,
  };
  const steps: Promise<unknown>[] = [];
  const tracked = (result: Promise<StepResult>) => {
    steps.push(result.catch(() => {}));
    return result;
  };
  const execute = async (step: Step, onController?: (pid: number) => void): Promise<StepResult> => {
    const stepFolder = mkdtempSync(join(folder, "step-"));
    const layout = confined ? await confinedLayout(step, site, stepFolder) : openLayout(step, stepFolder);
    try {
      return await supervise(host, driver, step, layout, { owner: site.lender?.user, onController });
    } finally {
      layout.release();
      removeTree(stepFolder);
    }
  };
  const proof = new Proof(host, driver, request.profile, folder, (step) => tracked(execute(step)));
  return {
    driver: driver.name,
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
      await Promise.allSettled([proof.passed, ...steps]);
      await driver.close().finally(() => removeTree(folder));
      // After a failure the record stays, so that clean-up can try again.
      record.remove();
    },
  };
}

function needsLender({ name }: Driver): boolean {
  if (isRoot()) return name !== "none";
  const hasMoreGroups = process.getgroups?.().some((gid) => gid !== toolUser().gid) ?? false;
  return hasMoreGroups && (name === "docker" || name === "podman");
}
