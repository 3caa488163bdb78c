import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { digestOf } from "../../../core/digest.ts";
import { type FileIdentity, identityOf, sameIdentity } from "../../../core/files.ts";
import { HashingReader } from "../../../core/hashing.ts";
import { fail } from "../../../core/problems.ts";
import { problem } from "../../codes.ts";
import type { RunnerIdentity } from "./identity.ts";
import { INSTALL_HINT } from "./interpreter.ts";

/** What `bridge_installation.py` reports. */
export interface Located {
  python: string;
  python_version: string;
  prefix: string;
  packages: { name: string; version: string; roots: string[] }[];
}

/** miniwdl as this machine has it. Only `identity` belongs in a plan. */
export interface Runner {
  identity: RunnerIdentity;
  python: string;
  /** The folder of Python's own library. */
  prefix: string;
  bridge: string;
  /** Where the packages are imported from. */
  moduleFolders: string[];
  /** Throws when a file changed, came or went since it was hashed. */
  recheck(): void;
}

/** Returns miniwdl's version. */
export function requireSupported({ packages, python }: Located): string {
  const version = packages.find(({ name }) => name === "miniwdl")?.version;
  const details = { file: python, hint: INSTALL_HINT };
  if (!version) fail(problem("miniwdl_missing", "This Python has no miniwdl package.", details));
  if (version.localeCompare("1.13", "en", { numeric: true }) >= 0) return version;
  return fail(problem("miniwdl_too_old", `miniwdl ${version} is installed, and 1.13 or later is needed.`, details));
}

export function hashInstallation(located: Located, bridge: string): Runner {
  const modules = [...new Set(located.packages.flatMap(({ roots }) => roots))];
  const list = () => [...modules, bridge].flatMap((root) => filesUnder(root, basename(root)));
  const hashed = list().map((file) => ({ ...file, ...new HashingReader(file.path).finish() }));
  const dependencies = located.packages.filter(({ name }) => name !== "miniwdl");
  return {
    identity: {
      miniwdl: requireSupported(located),
      python: located.python_version.replace(/\.\d+$/, ""),
      packages: Object.fromEntries(dependencies.map(({ name, version }) => [name, version])),
      digest: digestOf(Object.fromEntries(hashed.map(({ name, sha256 }) => [name, sha256]))),
    },
    python: located.python,
    prefix: located.prefix,
    bridge,
    moduleFolders: [...new Set(modules.map((root) => dirname(root)))],
    recheck: () => requireUnchanged(new Map(hashed.map(({ path, identity }) => [path, identity])), list()),
  };
}

/** Bytecode caches are left out: they differ between equal installations, and Python checks them against the source. */
function filesUnder(path: string, name: string): { path: string; name: string }[] {
  if (!statSync(path).isDirectory()) return [{ path, name }];
  return readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
    const child = { path: join(path, entry.name), name: `${name}/${entry.name}` };
    return entry.isFile() ? [child] : entry.name === "__pycache__" ? [] : filesUnder(child.path, child.name);
  });
}

function requireUnchanged(before: ReadonlyMap<string, FileIdentity>, now: readonly { path: string }[]): void {
  const changed = now.find(({ path }) => {
    const identity = before.get(path);
    return !identity || !sameIdentity(identity, identityOf(statSync(path, { bigint: true })));
  });
  if (!changed && now.length === before.size) return;
  const details = { file: changed?.path, hint: "Let the installation finish, then plan again." };
  fail(problem("miniwdl_changed", "miniwdl's installation changed after the plan was made.", details));
}
