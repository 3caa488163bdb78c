import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { hashFiles } from "../core/hash-files.ts";
import type { Hashed } from "../core/hashing.ts";
import type { Host } from "../core/host.ts";
import { parentsOf } from "../core/paths.ts";

/** Steps may run as another user, so it is open to all, whatever the umask. A private folder above keeps others out. */
export function openFolder(path: string): string {
  mkdirSync(path, { recursive: true });
  chmodSync(path, 0o755);
  return path;
}

/** Hashes each `real` path, which holds no link. Given a folder, it keeps the very bytes there, as `staged`. */
export async function stageFiles<File extends { real: string; staged: string }>(
  host: Host,
  files: readonly File[],
  { folder, mode }: { folder?: string; mode: number },
): Promise<(File & Hashed)[]> {
  const inFolder = (paths: string[]) => (folder ? paths.map((path) => join(folder, path)) : []);
  const names = files.map(({ staged }) => staged);
  inFolder(["", ...new Set(names.flatMap(parentsOf))]).forEach(openFolder);
  const requests = files.map((it) => ({ path: it.real, noFollow: true, copyTo: folder && join(folder, it.staged) }));
  const hashes = await hashFiles(host, folder ? "Snapshotting inputs" : "Hashing inputs", requests);
  for (const copy of inFolder(names)) chmodSync(copy, mode);
  return files.map((file, index) => ({ ...file, ...(hashes[index] as Hashed) }));
}
