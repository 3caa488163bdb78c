import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readPart } from "../../core/files.ts";
import { isWithin } from "../../core/paths.ts";
import { SYSTEM_FOLDERS } from "../../isolation/defaults.ts";

/** Files that mark a folder as one installation: a conda environment, a Python virtual environment, a JDK. */
const PREFIX_MARKS = ["conda-meta", "pyvenv.cfg", "release"];
const LIBRARY_FOLDERS = ["lib", "lib64", "libexec"];

/**
 * The folders outside the system's that a host program needs, judged from where it lies and from its interpreter,
 * without running it. A folder that holds `planFolder` is never one: it would show a tool the whole project.
 */
export function discoverRuntime(program: string, planFolder: string): string[] {
  const seen = new Set<string>();
  const folders = new Set<string>();
  const visit = (path: string | undefined): void => {
    if (!path || seen.has(path) || !existsSync(path)) return;
    seen.add(path);
    for (const folder of installationOf(path)) folders.add(folder);
    for (const next of [realpathSync.native(path), interpreterOf(path), baseInterpreterOf(path)]) visit(next);
  };
  visit(program);
  return [...folders].filter(
    (folder) => !isWithin(folder, planFolder) && !SYSTEM_FOLDERS.some((it) => isWithin(it, folder)),
  );
}

function installationOf(program: string): string[] {
  const bin = dirname(program);
  const prefix = dirname(bin);
  if (basename(bin) !== "bin") return [];
  if (PREFIX_MARKS.some((mark) => existsSync(join(prefix, mark)))) return [prefix];
  const libraries = LIBRARY_FOLDERS.map((name) => join(prefix, name)).filter((folder) => existsSync(folder));
  return libraries.length > 0 ? [bin, ...libraries] : [];
}

function interpreterOf(program: string): string | undefined {
  return /^#!\s*(\/[^\s\0]+)/.exec(readPart(program, "start", 256).part.toString())?.[1];
}

/** A virtual environment borrows the standard library of the Python that made it. */
function baseInterpreterOf(program: string): string | undefined {
  const config = join(dirname(dirname(program)), "pyvenv.cfg");
  const home = existsSync(config) ? /^home\s*=\s*(.+?)\s*$/m.exec(readFileSync(config, "utf8"))?.[1] : undefined;
  return home && join(home, "python3");
}
