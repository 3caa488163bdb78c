import { existsSync, realpathSync, statSync } from "node:fs";
import { hashFiles } from "../../core/hash-files.ts";
import { withProgress } from "../../core/host.ts";
import { sidecarsOf } from "../../files/sidecars.ts";
import { confines } from "../../isolation/drivers/names.ts";
import { hostRoot } from "../../isolation/layout/mounts.ts";
import { hostPath, imageOf, inputNeeds } from "../inputs/selection.ts";
import { toolsOf, truthSideHashes, truthSideInputs } from "../plan/commands.ts";
import type { Workbench } from "../run/run.ts";
import { folderSearchTask, inodeOf } from "./folder-search.ts";
import { runtimeMounts } from "./runtime.ts";

export interface Search {
  /** Also search the system's folders, which takes about half a second for each 100,000 files in them. */
  system?: boolean;
}

const LABEL = "Looking for copies of the truth";

/**
 * What would show through a mounted folder and is not a tool's to see: the plan's inputs with their indexes and hard
 * links, copies of the truth, and Git's objects and earlier runs' evidence, which hold the truth too. A step is then
 * given back the inputs that it declares.
 */
export async function hiddenPaths(bench: Workbench, search: Search = {}): Promise<string[]> {
  const { host, plan } = bench;
  const inputs = inputPaths(bench, Object.keys(plan.value.inputs));
  const folders = mountedFolders(bench, search);
  if (folders.length === 0) return inputs;
  const truth = inputPaths(bench, [...truthSideInputs(plan.value).keys()]);
  const sizes = new Set(truth.map((path) => statSync(path).size).filter((size) => size > 0));
  const inodes = new Set([...inputs, ...bench.hidden].map((path) => inodeOf(statSync(path))));
  const { suspects, hidden } = await withProgress(host, LABEL, undefined, () =>
    // Only a thread of its own leaves this one free for the probes, and for a signal.
    host.pool.run(folderSearchTask, { folders, skipped: new Set(bench.hidden), sizes, inodes }, { bytes: Infinity }),
  );
  const hashes = await hashFiles(
    host,
    LABEL,
    suspects.map((path) => ({ path })),
  );
  const truthHashes = truthSideHashes(plan.value);
  const copies = suspects.filter((_, index) => truthHashes.has(hashes[index]?.sha256 ?? ""));
  return [...new Set([...inputs, ...copies, ...hidden])];
}

/** Without a sandbox nothing can be hidden. Only a caller with no image is shown the system's folders and not the truth. */
function mountedFolders(bench: Workbench, { system }: Search): string[] {
  const tools = bench.scope.jobs.flatMap(toolsOf);
  const mounts = tools.flatMap(({ tool }) => runtimeMounts(bench, tool));
  if (bench.sandbox && !confines(bench.sandbox.driver)) return [];
  const onHost = tools.some(({ tool, job }) => job.role === "caller" && !imageOf(tool, bench.site));
  return [...new Set([...mounts, ...(system && onHost ? hostRoot().mounts : [])].map(({ source }) => source))];
}

/** The real paths of inputs and of every index beside them, pinned or not, where this machine has them. */
function inputPaths({ plan, site }: Workbench, ids: readonly string[]): string[] {
  const paths = ids
    .flatMap((id) => inputNeeds(plan.value, id))
    .flatMap((need) => hostPath(plan.file, site, need) ?? [])
    .filter((path) => existsSync(path))
    .flatMap((path) => [path, realpathSync.native(path)]);
  const indexes = paths.flatMap((path) => sidecarsOf(path));
  return [...new Set([...paths, ...indexes].map((path) => realpathSync.native(path)))];
}
