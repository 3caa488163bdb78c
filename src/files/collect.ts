import { linkSync, lstatSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { identityOf } from "../core/files.ts";
import { hashFiles } from "../core/hash-files.ts";
import type { Hashed } from "../core/hashing.ts";
import type { Host } from "../core/host.ts";
import { parentsOf } from "../core/paths.ts";
import { fail } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { problem } from "./codes.ts";

export interface Output {
  source: string;
  /** Where it goes, in the folder that keeps it. */
  path: string;
  /** A link costs nothing, and suits a source that is still needed and will be deleted later. */
  by: "move" | "link" | "copy";
}

/** Puts outputs in their places under `root`, and hashes them there. */
export async function collectOutputs<File extends Output>(
  host: Host,
  root: string,
  outputs: readonly File[],
): Promise<(File & Hashed)[]> {
  const requests = outputs.map(({ source, path, by }) => {
    const place = join(root, path);
    mkdirSync(dirname(place), { recursive: true });
    if (by === "copy") return { path: source, copyTo: place, noFollow: true };
    (by === "move" ? renameSync : linkSync)(source, place);
    return { path: place, noFollow: true };
  });
  const hashes = await hashFiles(host, "Hashing outputs", requests);
  return outputs.map((output, index) => ({
    ...output,
    ...(hashes[index] as Hashed),
    // Of a copy, it was the source that was read.
    ...(output.by === "copy" && { identity: identityOf(lstatSync(join(root, output.path), { bigint: true })) }),
  }));
}

/**
 * The host path of an entry in a folder that a tool has written to, or undefined when it is absent. The tool could
 * have made any folder on the way a link to somewhere on the host, so none may be one.
 */
export function confinedEntry(root: string, path: string, { makeFolders = false } = {}): string | undefined {
  for (const parent of parentsOf(path)) {
    const stats = lstatSync(join(root, parent), { throwIfNoEntry: false });
    if (stats && !stats.isDirectory()) {
      const code = stats.isSymbolicLink() ? "output_symlink" : "output_special";
      fail(problem(code, `${quote(parent)} is not a plain folder, so ${quote(path)} cannot be reached through it.`));
    }
    if (!stats && !makeFolders) return undefined;
    if (!stats) mkdirSync(join(root, parent));
  }
  return makeFolders || lstatSync(join(root, path), { throwIfNoEntry: false }) ? join(root, path) : undefined;
}

/** Moves a file to a place in a tool's folder. It replaces a link that is there, and never writes through it. */
export function moveInto(root: string, path: string, source: string): void {
  const target = confinedEntry(root, path, { makeFolders: true }) as string;
  if (lstatSync(target, { throwIfNoEntry: false })?.isDirectory()) {
    fail(problem("output_special", `${quote(path)} is a folder, where a file is to go.`));
  }
  renameSync(source, target);
}
