import { lstatSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { parentsOf } from "../core/paths.ts";
import { fail } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { problem } from "../evidence/codes.ts";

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
