import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, relative } from "node:path";
import type { Host } from "../core/host.ts";
import type { JsonPath } from "../core/json.ts";
import { failIfAny, type Problem } from "../core/problems.ts";
import { findOnPath } from "../core/programs.ts";
import { own, quote } from "../core/text.ts";
import { unpinnedSidecars } from "../files/sidecars.ts";
import { problem } from "./codes.ts";
import { hostPath, type Locations, NO_LOCATIONS, requiredPath } from "./inputs/locations.ts";
import { selectAll } from "./inputs/selection.ts";
import { strataTableOf } from "./plan/bindings.ts";
import { toolsOf } from "./plan/commands.ts";
import type { ResolvedPlan } from "./plan/resolve.ts";
import { isSlot } from "./plan/tool-schema.ts";
import { discoverRuntime } from "./tools/runtime-discovery.ts";

/** Sets a field of the plan in memory. A value for which `isSet` holds is replaced only with `update`. */
export type Fill = (at: JsonPath, value: unknown, isSet?: (written: unknown) => boolean) => void;

/** A bare name that is no file beside the plan becomes the path that a shell would find. No run looks at `PATH`. */
export function findPrograms({ env }: Host, plan: ResolvedPlan, fill: Fill): void {
  const absent: Problem[] = [];
  for (const { tool, at } of toolsOf(selectAll(plan).commands)) {
    const { executable } = tool;
    if (tool.image || isSlot(executable) || executable.root || basename(executable.path) !== executable.path) continue;
    if (statSync(requiredPath(plan.file, NO_LOCATIONS, executable), { throwIfNoEntry: false })?.isFile()) continue;
    const [place, found] = [[...at, "executable", "path"], findOnPath(executable.path, env)];
    const message = `${quote(executable.path)} is neither beside the plan nor on PATH.`;
    if (found) fill(place, found);
    else
      absent.push(problem("input_missing", message, { ...plan.locate(place), hint: "Install it, or give its path." }));
  }
  failIfAny(absent);
}

/** The indexes beside each input, and the folders that each host tool needs. */
export function addNeighbours(plan: ResolvedPlan, locations: Locations, fill: Fill): void {
  for (const [id, input] of Object.entries(plan.value.inputs)) {
    const onHost = hostPath(plan.file, locations, input);
    const found = onHost ? unpinnedSidecars(input, onHost).map((path) => ({ path })) : [];
    if (found.length > 0) fill(["inputs", id, "sidecars"], [...(input.sidecars ?? []), ...found]);
  }
  for (const { tool, at } of toolsOf(selectAll(plan).commands)) {
    const { executable } = tool;
    if (tool.image || tool.runtime_dirs || isSlot(executable)) continue;
    const base = requiredPath(plan.file, locations, { ...executable, path: "." });
    const program = requiredPath(plan.file, locations, executable);
    const folders = existsSync(program) ? discoverRuntime(program, realpathSync(dirname(plan.file))) : [];
    const written = folders.map((folder) => {
      const path = relative(base, folder);
      if (isAbsolute(executable.path) || !program.startsWith(dirname(folder))) return folder;
      return executable.root ? { root: executable.root, path: path || "." } : path;
    });
    if (written.length > 0) fill([...at, "runtime_dirs"], written);
  }
}

/** The BEDs that the table of stratifications lists. One that is pinned already keeps its pin, to be checked. */
export async function addListedBeds(plan: ResolvedPlan, locations: Locations, fill: Fill): Promise<void> {
  const id = strataTableOf(plan.value) ?? "";
  const table = own(plan.value.inputs, id);
  const file = table && hostPath(plan.file, locations, table);
  if (!file || !existsSync(file)) return;
  const { readStrataTable } = await import("./inputs/strata-table.ts");
  const beds = (await readStrataTable(file)).map(({ name, path }) => {
    const known = own(table.beds, name);
    return [name, known?.path === path ? known : { path }];
  });
  fill(["inputs", id, "beds"], Object.fromEntries(beds), Boolean);
}
