import { chmodSync, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { hashFiles } from "../../core/hash-files.ts";
import type { Host } from "../../core/host.ts";
import { removeTree } from "../../core/tree.ts";
import { confinedEntry } from "../../files/collect.ts";
import type { FinishedStep } from "./journal.ts";

/**
 * Copies a step's files from the evidence at `root` into a new folder, hashing the very bytes that it copies. When one
 * is absent or is not what the step wrote, it returns false and leaves no folder.
 */
export async function restoreStep(host: Host, root: string, step: FinishedStep, folder: string): Promise<boolean> {
  const { files, folders = [], links = [] } = step;
  if (!files.every(({ path }) => lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile())) return false;
  mkdirSync(folder, { recursive: true });
  const place = (name: string) => confinedEntry(folder, name, { makeFolders: true }) as string;
  const requests = files.map(({ name, path }) => ({ path: join(root, path), noFollow: true, copyTo: place(name) }));
  const copied = await hashFiles(host, "Copying reused outputs", requests);
  if (files.some(({ sha256 }, index) => copied[index]?.sha256 !== sha256)) {
    removeTree(folder);
    return false;
  }
  for (const { name, executable } of files) chmodSync(join(folder, name), executable ? 0o755 : 0o644);
  for (const name of folders) mkdirSync(place(name), { recursive: true });
  for (const { name, to } of links) symlinkSync(relative(dirname(name), to) || ".", place(name));
  return true;
}
