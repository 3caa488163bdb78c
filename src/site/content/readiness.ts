import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Host } from "../../core/host.ts";
import { canonicalPath } from "../../core/paths.ts";
import { trySandbox } from "../../execution/trial.ts";
import { ancestorProblems, openPrivateRoot } from "../../wdl/private-root.ts";
import type { Settings } from "../../wdl/settings.ts";

/** What was tried on the machine that builds the site. Being named in the settings shows none of it. */
export interface Readiness {
  /** The driver whose probes passed. */
  sandbox?: string;
  /** Whether a sandbox opens with every pinned image. */
  images: boolean;
  store: boolean;
  runs: boolean;
  inputs: boolean;
}

export async function tryMachine(host: Host, settings: Settings): Promise<Pick<Readiness, "sandbox" | "images">> {
  const trial = (images: string[]) => trySandbox(host, { isolation: "auto", profile: "standard", images });
  const pinned = [...new Set(Object.values(settings.images))];
  const withImages = pinned.length > 0 ? await trial(pinned) : undefined;
  const isolation = withImages?.isolation ?? (await trial([])).isolation;
  return { sandbox: isolation?.driver, images: withImages?.isolation !== undefined };
}

export function tryFolders({ store_root, runs_root, input_roots }: Settings): Omit<Readiness, "sandbox" | "images"> {
  return {
    store: store_root !== undefined && holds(() => isUsableRoot(store_root)),
    runs: runs_root !== undefined && holds(() => isUsableRoot(runs_root)),
    inputs: input_roots.length > 0 && holds(() => input_roots.every((it) => isFolder(it, constants.R_OK))),
  };
}

/** Building the site makes no folder, so one that is absent is judged by the place where it would be made. */
function isUsableRoot(folder: string): boolean {
  if (existsSync(folder)) return isFolder(openPrivateRoot(folder, "root").path, constants.W_OK);
  let first = canonicalPath(folder);
  while (!existsSync(dirname(first))) first = dirname(first);
  return isFolder(dirname(first), constants.W_OK) && ancestorProblems(first, "root").length === 0;
}

function isFolder(path: string, access: number): boolean {
  accessSync(path, access | constants.X_OK);
  return statSync(path).isDirectory();
}

function holds(check: () => boolean): boolean {
  try {
    return check();
  } catch {
    return false;
  }
}
