import { realpathSync, statSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import type { Sha256 } from "../../core/digest.ts";
import { isWithin } from "../../core/paths.ts";
import { fail } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { SYSTEM_FOLDERS } from "../../isolation/defaults.ts";
import type { Mount } from "../../isolation/spec.ts";
import { problem } from "../codes.ts";
import type { ReadFile } from "../inputs/read.ts";
import { hostPath, imageOf, runtimeLocations } from "../inputs/selection.ts";
import type { Location, Tool } from "../plan/tool-schema.ts";
import type { Workbench } from "../run/run.ts";

/** A tool as a step sees it. Paths are mount targets: absolute, or relative to the sandbox's base. */
export interface Runtime {
  image?: string;
  executable: string;
  executableSha256?: Sha256;
  artifacts: Map<string, string>;
  mounts: Mount[];
}

/** A host tool's own folders, under the names that the plan uses and under their real ones. */
export function runtimeMounts({ plan, site }: Workbench, tool: Tool): Mount[] {
  return runtimeLocations(tool).flatMap((file) => {
    const path = hostPath(plan.file, site, { file }) as string;
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      fail(problem("input_missing", `The runtime folder ${quote(file.path)} does not exist.`, { file: plan.file }));
    }
    const source = realpathSync.native(path);
    const targets = [...new Set([source, path])].filter((target) => !SYSTEM_FOLDERS.some((it) => isWithin(it, target)));
    return targets.map((target) => ({ source, target }));
  });
}

export function runtimeOf(bench: Workbench, tool: Tool): Runtime {
  const image = imageOf(tool, bench.site);
  const mounts = runtimeMounts(bench, tool);
  const visible = image ? [] : [...SYSTEM_FOLDERS, ...mounts.map(({ source }) => source)];
  const isVisible = (path: string) => visible.some((folder) => isWithin(folder, path));
  const folders: string[] = [];

  // Programs find their libraries, and their own mode, from the path that started them; so a file keeps that path
  // where it can be seen there. Other files are mounted one by one, and neighbours stay neighbours.
  function place({ path, real }: ReadFile): string {
    const named = join(realpathSync.native(dirname(path)), basename(path));
    if (isVisible(real)) return isVisible(named) ? named : real;
    if (!folders.includes(dirname(named))) folders.push(dirname(named));
    const target = posix.join("tools", String(folders.indexOf(dirname(named)) + 1), basename(named));
    if (!mounts.some((mount) => mount.target === target)) mounts.push({ source: real, target });
    return target;
  }

  const executable = image ? undefined : bench.files.get(tool.executable);
  return {
    image,
    executable: executable ? place(executable) : (tool.executable as Location).path,
    executableSha256: executable?.hashed.sha256,
    artifacts: new Map(
      Object.entries(tool.artifacts ?? {}).map(([name, pin]) => [name, place(bench.files.get(pin) as ReadFile)]),
    ),
    mounts,
  };
}
