import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../core/host.ts";
import { canonicalPath } from "../core/paths.ts";
import { fail } from "../core/problems.ts";
import { removeTree } from "../core/tree.ts";
import { problem } from "./codes.ts";
import { BASE } from "./defaults.ts";
import { CONTROLS, isRoot } from "./driver.ts";
import { openBubblewrap } from "./drivers/bubblewrap.ts";
import { openNone } from "./drivers/none.ts";
import { confinedLayout, openLayout, type Site } from "./layout.ts";
import { Lender } from "./lending.ts";
import { writeSharedFiles } from "./mounts.ts";
import type { Sandbox, SandboxRequest } from "./spec.ts";
import { supervise } from "./supervise.ts";

export async function openSandbox(host: Host, request: SandboxRequest): Promise<Sandbox> {
  if (request.images.length > 0 || request.isolation === "docker" || request.isolation === "podman") {
    fail(problem("sandbox_unavailable", "Images need Docker or Podman."));
  }
  const confined = request.isolation !== "none";
  const driver = confined ? await openBubblewrap(host) : openNone(() => {});
  const folder = mkdtempSync(join(canonicalPath(request.workFolder), "sandbox-"));
  const site: Site = {
    folder,
    hidden: [canonicalPath(request.workFolder)],
    sharedFiles: writeSharedFiles(folder, driver.user),
    lender: confined && isRoot() ? new Lender(host, driver.user, folder) : undefined,
  };
  return {
    driver: driver.name,
    base: (stage) => (confined ? BASE : stage),
    proof: async () => ({
      driver: driver.name,
      version: driver.version,
      profile: request.profile,
      established: false,
      controls: Object.fromEntries(CONTROLS.map((it) => [it, driver.enforces.includes(it) ? "enforced" : "absent"])),
      probes: [],
    }),
    async run(step) {
      const stepFolder = mkdtempSync(join(folder, "step-"));
      const layout = confined ? await confinedLayout(step, site, stepFolder) : openLayout(step, stepFolder);
      try {
        return await supervise(host, driver, step, layout, site.lender?.user);
      } finally {
        layout.release();
        removeTree(stepFolder);
      }
    },
    async close() {
      await driver.close();
      removeTree(folder);
    },
  };
}
