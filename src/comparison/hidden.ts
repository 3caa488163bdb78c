import { existsSync, lstatSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { hashFiles } from "../core/hash-files.ts";
import { COMPARISON_MANIFEST } from "../evidence/names.ts";
import { SYSTEM_FOLDERS } from "../sandbox/defaults.ts";
import { toolsOf, truthSideHashes, truthSideInputs } from "./jobs.ts";
import { hostPath, inputNeeds } from "./needs.ts";
import type { Workbench } from "./run.ts";
import { runtimeMounts } from "./runtime.ts";
import { sidecarNames } from "./sidecars.ts";

/**
 * What would show through a mounted folder and is not a tool's to see: the plan's inputs with their indexes, copies
 * of the truth, and Git's objects and earlier runs' evidence, which hold the truth too. A step is then given back the
 * inputs that it declares.
 */
export async function hiddenPaths(bench: Workbench): Promise<string[]> {
  const { plan, scope } = bench;
  const folders = [
    ...new Set(
      scope.jobs.flatMap(toolsOf).flatMap(({ tool }) => runtimeMounts(bench, tool).map(({ source }) => source)),
    ),
  ];
  const truth = inputPaths(bench, [...truthSideInputs(plan.value).keys()]).map((path) => statSync(path));
  // Only a hard link can be ruled out without reading all of the system's folders.
  const linked = truth.some(({ nlink }) => nlink > 1);
  const searched = [
    ...folders,
    ...(linked ? SYSTEM_FOLDERS.filter((folder) => lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) : []),
  ];
  const sizes = new Set(truth.map(({ size }) => size).filter((size) => size > 0));
  const found = searched.flatMap((folder) => [...search(folder, sizes)]);
  const suspects = found.filter(([, stats]) => stats.isFile()).map(([path]) => path);
  const hashes = await hashFiles(
    bench.host,
    "Looking for copies of the truth",
    suspects.map((path) => ({ path })),
  );
  const truthHashes = truthSideHashes(plan.value);
  return [
    ...inputPaths(bench, Object.keys(plan.value.inputs)),
    ...suspects.filter((_, index) => truthHashes.has(hashes[index]?.sha256 ?? "")),
    ...found.filter(([, stats]) => !stats.isFile()).map(([path]) => path),
  ];
}

/** The real paths of inputs and of every index beside them, pinned or not, where this machine has them. */
function inputPaths({ plan, site }: Workbench, ids: readonly string[]): string[] {
  const paths = ids
    .flatMap((id) => inputNeeds(plan.value, id))
    .flatMap((need) => hostPath(plan.file, site, need) ?? [])
    .filter((path) => existsSync(path))
    .flatMap((path) => [path, realpathSync.native(path)]);
  const indexes = paths.flatMap((path) => sidecarNames(path).map((name) => join(dirname(path), name)));
  return [...new Set([...paths, ...indexes].map((path) => realpathSync.native(path)))];
}

/** Files of the given sizes, `.git` folders, earlier evidence, and folders that cannot be listed and so cannot be vouched for. */
function* search(folder: string, sizes: ReadonlySet<number>): Generator<[string, Stats]> {
  let names: string[];
  try {
    names = readdirSync(folder);
  } catch {
    yield [folder, lstatSync(folder)];
    return;
  }
  if (names.includes(COMPARISON_MANIFEST)) {
    yield [folder, lstatSync(folder)];
    return;
  }
  for (const name of names) {
    const path = join(folder, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory() && name !== ".git") yield* search(path, sizes);
    else if (stats?.isDirectory() || (stats?.isFile() && sizes.has(stats.size))) yield [path, stats];
  }
}
