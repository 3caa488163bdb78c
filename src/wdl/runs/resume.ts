import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import type { PrivateRoot } from "../private-root.ts";
import { problem } from "./codes.ts";
import { requireRecordedManifest } from "./detail.ts";
import { findRun } from "./history.ts";
import { EVIDENCE, RECORD } from "./record.ts";

/** The evidence folders that resuming a run draws on. One that stopped early may not have taken over all of its own source. */
export async function resumedFolders(host: Host, root: PrivateRoot, id: string): Promise<string[]> {
  const run = await findRun(host, root, id);
  if (run.status === "running") {
    const hint = "Wait for it, or stop it with `benchlock runs cancel`.";
    fail(problem("run_not_ended", `The run ${id} is still going.`, { hint }));
  }
  if (run.manifest_digest) requireRecordedManifest(run);
  const { resumes, status, folder } = run;
  const needsMore = resumes && resumes !== id && status !== "succeeded" && existsSync(join(root.path, resumes, RECORD));
  const own = [join(folder, EVIDENCE)].filter((it) => existsSync(it));
  return [...own, ...(needsMore ? await resumedFolders(host, root, resumes) : [])];
}
