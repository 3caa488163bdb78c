import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { hashFiles } from "../core/hash-files.ts";
import type { Hashed } from "../core/hashing.ts";
import type { Host } from "../core/host.ts";
import { parentsOf } from "../core/paths.ts";

export interface Stageable {
  /** With every link resolved. */
  real: string;
  /** The path of its copy in the folder. */
  staged: string;
}

/**
 * Hashes files and, given a place, keeps the very bytes that were hashed there. Steps may run as another user, so
 * the copies are open to all, whatever the umask: a private folder above them must keep everyone else out.
 */
export async function stageFiles<File extends Stageable>(
  host: Host,
  label: string,
  files: readonly File[],
  place?: { folder: string; mode: number },
): Promise<(File & Hashed)[]> {
  const copyOf = (path: string) => place && join(place.folder, path);
  if (place)
    for (const parent of new Set(["", ...files.flatMap(({ staged }) => parentsOf(staged))])) {
      mkdirSync(join(place.folder, parent), { recursive: true });
      chmodSync(join(place.folder, parent), 0o755);
    }
  const requests = files.map(({ real, staged }) => ({ path: real, noFollow: true, copyTo: copyOf(staged) }));
  const hashes = await hashFiles(host, label, requests);
  if (place) for (const { staged } of files) chmodSync(join(place.folder, staged), place.mode);
  return files.map((file, index) => ({ ...file, ...(hashes[index] as Hashed) }));
}
