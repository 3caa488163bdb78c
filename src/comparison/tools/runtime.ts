import { realpathSync, statSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import type { Sha256 } from "../../core/digest.ts";
import { isWithin } from "../../core/paths.ts";
import { fail } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { SYSTEM_FOLDERS } from "../../isolation/defaults.ts";
import type { Mount } from "../../isolation/spec.ts";
import { problem } from "../codes.ts";
import { imageOf, requiredPath, runtimeLocations } from "../inputs/locations.ts";
import type { PinnedInputs, ReadFile } from "../inputs/pinned-inputs.ts";
import type { ToolUse } from "../plan/commands.ts";
import { fileId } from "../plan/files.ts";
import { isSlot, type Tool } from "../plan/tool-schema.ts";
import type { Workspace } from "../run/run.ts";

/** A tool as a step sees it. Paths are mount targets: absolute, or relative to the sandbox's base. */
export interface Runtime {
  image?: string;
  executable: string;
  executableSha256?: Sha256;
  artifact(name: string): string;
  mounts: Mount[];
}

/** A host tool's own folders, under the names that the plan uses and under their real ones. */
export function runtimeMounts({ plan, locations }: Workspace, tool: Tool): Mount[] {
  return runtimeLocations(tool).flatMap((file) => {
    const path = requiredPath(plan.file, locations, file);
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      fail(problem("input_missing", `The runtime folder ${quote(file.path)} does not exist.`, { file: plan.file }));
    }
    const source = realpathSync.native(path);
    const targets = [...new Set([source, path])].filter((target) => !SYSTEM_FOLDERS.some((it) => isWithin(it, target)));
    return targets.map((target) => ({ source, target }));
  });
}

export function runtimeOf(workspace: Workspace, pinned: PinnedInputs, { tool, at }: ToolUse): Runtime {
  const image = imageOf(tool, workspace.locations);
  const mounts = runtimeMounts(workspace, tool);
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

  const file = (...field: string[]) => pinned.file(fileId([...at, ...field]));
  const program =
    image && !isSlot(tool.executable)
      ? { executable: tool.executable.path }
      : { executable: place(file("executable")), executableSha256: file("executable").hashed.sha256 };
  // Every artifact is mounted, since a launcher may use one that the argv does not name.
  const artifact = (name: string) => place(file("artifacts", name));
  for (const name of Object.keys(tool.artifacts ?? {})) artifact(name);
  return { image, ...program, artifact, mounts };
}
