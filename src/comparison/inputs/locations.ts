import { ok } from "node:assert";
import { dirname, resolve } from "node:path";
import { own } from "../../core/text.ts";
import { isSlot, type Location, type Slot, type Tool } from "../plan/tool-schema.ts";

/** What differs between machines, and so stays out of the plan: where its roots lie, and what fills its slots. */
export interface Locations {
  root: Readonly<Record<string, string>>;
  slot: Readonly<Record<string, string>>;
  /** The settings file, in which a workflow's images are found. */
  config?: string;
}

export const NO_LOCATIONS: Locations = { root: {}, slot: {} };

/** The absolute path of a file on this machine, links unresolved. Undefined while its root or slot is not given. */
export function hostPath(planFile: string, locations: Locations, source: Location | Slot): string | undefined {
  const [base, path] = isSlot(source)
    ? [own(locations.slot, source.slot), ""]
    : [source.root ? own(locations.root, source.root) : dirname(planFile), source.path];
  return base ? resolve(base, path) : undefined;
}

/** For a file that `requireLocations` has seen. */
export function requiredPath(planFile: string, locations: Locations, source: Location | Slot): string {
  const path = hostPath(planFile, locations, source);
  ok(path, "The file's root or slot was not checked.");
  return path;
}

export function imageOf({ image }: Tool, locations: Locations): string | undefined {
  return isSlot(image) ? own(locations.slot, image.slot) : image;
}

export function runtimeLocations(tool: Tool): Location[] {
  return (tool.runtime_dirs ?? []).map((folder) => (typeof folder === "string" ? { path: folder } : folder));
}
