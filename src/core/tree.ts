import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { join, sep } from "node:path";
import { problem } from "./codes.ts";
import { errorCode } from "./errors.ts";
import { fail } from "./problems.ts";
import { compareText, formatBytes, some } from "./text.ts";

export interface TreeEntry {
  /** Relative to the root, with forward slashes. */
  path: string;
  kind: "file" | "folder" | "symlink" | "special";
  stats: fs.Stats;
}

/** Every entry under a folder, parents first, in a fixed order. Links are listed and never followed. */
export function* walkTree(root: string, under = ""): Generator<TreeEntry> {
  const folder = join(root, under);
  const entries = fs.readdirSync(folder, "buffer").map((bytes) => ({ bytes, name: bytes.toString() }));
  for (const { bytes, name } of entries.sort((a, b) => compareText(a.name, b.name))) {
    const path = under ? `${under}/${name}` : name;
    const stats = fs.lstatSync(Buffer.concat([Buffer.from(folder + sep), bytes]));
    // No path can reach an entry whose name is not UTF-8.
    const kind = isUtf8(bytes) ? kindOf(stats) : "special";
    yield { path, kind, stats };
    if (kind === "folder") yield* walkTree(root, path);
  }
}

function kindOf(stats: fs.Stats): TreeEntry["kind"] {
  if (stats.isFile()) return "file";
  if (stats.isDirectory()) return "folder";
  return stats.isSymbolicLink() ? "symlink" : "special";
}

/** Removes a tree, even where a tool took the permissions off its folders. */
export function removeTree(root: string): void {
  try {
    fs.rmSync(root, { recursive: true, force: true });
  } catch {
    fs.chmodSync(root, 0o700);
    for (const { path, kind } of walkTree(root)) if (kind === "folder") fs.chmodSync(join(root, path), 0o700);
    fs.rmSync(root, { recursive: true, force: true });
  }
}

/** The same, while other work goes on. On some disks each removal waits for the device. */
export function removeTreeAsync(root: string): Promise<void> {
  return fs.promises.rm(root, { recursive: true, force: true }).catch(() => removeTree(root));
}

/** Gives `work` a new private folder whose path starts with `prefix`, and removes it afterwards. */
export function withNewFolder<Result>(prefix: string, work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = fs.realpathSync(fs.mkdtempSync(prefix));
  return work(folder).finally(() => removeTree(folder));
}

/** An output folder must be absent or empty, so that nothing stale is mistaken for this run's. */
export function requireEmptyFolder(path: string): void {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats) return;
  const names = stats.isDirectory() ? fs.readdirSync(path) : undefined;
  if (names?.length === 0) return;
  const message = names
    ? `The output folder already holds ${some(names, 3)}.`
    : "The output folder's name is taken by a file.";
  fail(problem("output_not_empty", message, { file: path, hint: "Name a new folder, or move the old results away." }));
}

export function freeBytes(folder: string): number {
  const { bavail, bsize } = fs.statfsSync(folder);
  return bavail * bsize;
}

export function requireFreeSpace(folder: string, bytes: number, hint: string): void {
  const free = freeBytes(folder);
  if (free >= bytes) return;
  const message = `The run needs ${formatBytes(bytes)} of free disk, and ${formatBytes(free)} is free.`;
  fail(problem("disk_full", message, { file: folder, hint }));
}

/** The names in a folder, in a fixed order; none when it does not exist. */
export function listFolder(path: string): string[] {
  try {
    return fs.readdirSync(path).sort(compareText);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return [];
    throw error;
  }
}
