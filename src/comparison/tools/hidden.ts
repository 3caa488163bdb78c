import { existsSync, realpathSync, statSync } from "node:fs";
import { hashFiles } from "../../core/hash-files.ts";
import { withProgress } from "../../core/host.ts";
import type { Sandbox } from "../../execution/executor.ts";
import { sidecarsOf } from "../../files/sidecars.ts";
import { confines } from "../../isolation/drivers/names.ts";
import { hostRoot } from "../../isolation/layout/mounts.ts";
import { hostPath, imageOf } from "../inputs/locations.ts";
import { truthSideHashes, truthSideInputs } from "../plan/bindings.ts";
import { type ToolCommand, toolsOf } from "../plan/commands.ts";
import { inputFiles } from "../plan/resolve.ts";
import type { Workspace } from "../run/run.ts";
import { folderSearchTask, inodeOf } from "./folder-search.ts";
import { runtimeMounts } from "./runtime.ts";

export interface Search {
  /** Also search the system's folders, which takes about half a second for each 100,000 files in them. */
  system?: boolean;
  /** A workflow has tasks with no image, which are shown the system's folders as a host tool is. */
  hostTasks?: boolean;
  /** Paths to hide besides the plan's inputs. They are not searched. */
  secrets?: readonly string[];
  /** Of the truth's files that are not on this machine. */
  sizes?: readonly number[];
}

const LABEL = "Looking for copies of the truth";

/**
 * What would show through a mounted folder and is not a tool's to see: the plan's inputs with their indexes and hard
 * links, copies of the truth, and Git's objects and earlier runs' evidence, which hold the truth too. A step is then
 * given back the inputs that it declares.
 */
export async function hiddenPaths(
  workspace: Workspace,
  sandbox: Sandbox,
  commands: readonly ToolCommand[],
  search: Search = {},
): Promise<string[]> {
  const { host, plan } = workspace;
  const { secrets = [], sizes: absent = [] } = search;
  const inputs = inputPaths(workspace, plan.inputs.keys());
  const folders = mountedFolders(workspace, commands, search);
  // Without a sandbox nothing can be hidden.
  if (folders.length === 0 || !confines(sandbox.driver)) return [...secrets, ...inputs];
  const truth = inputPaths(workspace, truthSideInputs(plan.value).keys());
  const sizes = new Set([...truth.map((path) => statSync(path).size), ...absent].filter((size) => size > 0));
  const inodes = new Set([...inputs, ...secrets].map((path) => inodeOf(statSync(path))));
  const { suspects, hidden } = await withProgress(host, LABEL, undefined, () =>
    // Only a thread of its own leaves this one free for the probes, and for a signal.
    host.pool.run(folderSearchTask, { folders, skipped: new Set(secrets), sizes, inodes }, { bytes: Infinity }),
  );
  const requests = suspects.map((path) => ({ path }));
  const hashes = await hashFiles(host, LABEL, requests);
  const truthHashes = truthSideHashes(plan.value);
  const copies = suspects.filter((_, index) => truthHashes.has(hashes[index]?.sha256 ?? ""));
  return [...new Set([...secrets, ...inputs, ...copies, ...hidden])];
}

/** Only a caller with no image is shown the system's folders and not the truth. */
function mountedFolders(workspace: Workspace, commands: readonly ToolCommand[], { system, hostTasks }: Search) {
  const mounts = toolsOf(commands).flatMap(({ tool }) => runtimeMounts(workspace, tool));
  const callers = toolsOf(commands.filter(({ role }) => role === "caller"));
  const onHost = hostTasks || callers.some(({ tool }) => !imageOf(tool, workspace.locations));
  return [...new Set([...mounts, ...(system && onHost ? hostRoot().mounts : [])].map(({ source }) => source))];
}

/** The real paths of inputs and of every index beside them, pinned or not, where this machine has them. */
function inputPaths({ plan, locations }: Workspace, ids: Iterable<string>): string[] {
  const paths = inputFiles(plan, ids)
    .flatMap(({ source }) => hostPath(plan.file, locations, source) ?? [])
    .filter((path) => existsSync(path))
    .flatMap((path) => [path, realpathSync.native(path)]);
  const indexes = paths.flatMap((path) => sidecarsOf(path));
  return [...new Set([...paths, ...indexes].map((path) => realpathSync.native(path)))];
}
