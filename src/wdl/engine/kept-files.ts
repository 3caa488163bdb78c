import { lstatSync, readdirSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { isConfinedPath, isWithin, parentsOf } from "../../core/paths.ts";

/** Part of a task's folder, by names relative to it. */
export interface KeptFiles {
  files: { name: string; inode: bigint; executable: boolean }[];
  folders: string[];
  links: { name: string; to: string }[];
}

/**
 * All that it takes to make the `used` names mean the same in another folder: their files, and the links that lead to
 * them. The task's `inputs` will be there anyway. It is undefined when evidence cannot hold one of the entries.
 */
export function filesToKeep(folder: string, used: readonly string[], inputs: readonly string[]): KeptFiles | undefined {
  const kept: KeptFiles = { files: [], folders: [], links: [] };
  const supplied = new Set(inputs);
  const seen = new Set<string>();
  const statsOf = (name: string) => lstatSync(join(folder, name), { bigint: true, throwIfNoEntry: false });

  function follow(link: string, name: string): boolean {
    const real = realpathSync.native(join(folder, link));
    const to = relative(folder, real);
    if (!isWithin(folder, real) || !isConfinedPath(to)) return false;
    if (!kept.links.some((it) => it.name === link)) kept.links.push({ name: link, to });
    return keep(to + name.slice(link.length));
  }

  function keep(name: string): boolean {
    if (!isConfinedPath(name)) return false;
    const route = [...parentsOf(name), name];
    if (seen.has(name) || route.some((part) => supplied.has(part))) return true;
    seen.add(name);
    const link = route.find((part) => statsOf(part)?.isSymbolicLink());
    if (link) return follow(link, name);
    const stats = statsOf(name);
    if (stats?.isDirectory()) {
      kept.folders.push(name);
      return readdirSync(join(folder, name)).every((entry) => keep(`${name}/${entry}`));
    }
    if (!stats?.isFile()) return false;
    kept.files.push({ name, inode: stats.ino, executable: (stats.mode & 0o100n) !== 0n });
    return true;
  }

  return used.every(keep) ? kept : undefined;
}
