import { existsSync, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import type { Host } from "./host.ts";

/** The program that a shell would start for this name. */
export function findOnPath(name: string, env: Host["env"]): string | undefined {
  return (env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => resolve(folder, name))
    .find((path) => existsSync(path) && statSync(path).isFile() && statSync(path).mode & 0o111);
}
