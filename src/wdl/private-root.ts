import { lstatSync, mkdirSync, readFileSync, type Stats } from "node:fs";
import { dirname } from "node:path";
import { canonicalPath } from "../core/paths.ts";
import { fail, failIfAny, type Problem } from "../core/problems.ts";
import { problem } from "./bundles/codes.ts";
import type { Settings } from "./settings.ts";

const WRITABLE_BY_OTHERS = 0o022;
const WRITABLE_BY_ALL = 0o002;
const STICKY = 0o1000;

/** A folder that only this user can change. */
export interface PrivateRoot {
  /** Absolute, with links resolved. */
  path: string;
  /** Stops unless it is still the same folder, and still private. Call it before each commit and each removal. */
  recheck(): void;
}

/** The folder that a setting names. Whatever needs it is off until the operator has named one. */
export function configuredRoot(settings: Settings, setting: "runs_root" | "store_root"): string {
  const hint = `Name a private folder as "${setting}" in benchlock.json.`;
  const details = { file: settings.file, hint };
  return settings[setting] ?? fail(problem("root_not_configured", `The settings name no ${setting}.`, details));
}

/** Opens a private folder, and makes it with mode 0700 when it is absent. `label` names it in messages. */
export function openPrivateRoot(folder: string, label: string): PrivateRoot {
  const path = canonicalPath(folder);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const opened = lstatSync(path, { bigint: true });
  const recheck = () => {
    const now = lstatSync(path, { bigint: true, throwIfNoEntry: false });
    if (now?.dev !== opened.dev || now.ino !== opened.ino || canonicalPath(path) !== path)
      fail(problem("root_replaced", `The ${label} was replaced while the command ran.`, { file: path }));
    failIfAny([...ownershipProblems(path, label), ...ancestorProblems(path, label)]);
  };
  recheck();
  return { path, recheck };
}

function ownershipProblems(path: string, label: string): Problem[] {
  const user = process.getuid?.();
  const { uid, mode } = lstatSync(path);
  if (user === undefined || (uid === user && !(mode & WRITABLE_BY_OTHERS))) return [];
  const [message, hint] =
    uid === user
      ? [`Other users may write to the ${label}.`, "Run `chmod 700` on it."]
      : [`Another user owns the ${label}.`, "Name a folder of your own."];
  return [problem("root_not_private", message, { file: path, hint })];
}

/** Whoever may rename an entry on the way to `path` can put a folder of their own in its place. */
export function ancestorProblems(path: string, label: string): Problem[] {
  const user = process.getuid?.();
  const parent = dirname(path);
  if (user === undefined || parent === path) return [];
  if (protectsEntries(lstatSync(parent), user)) return ancestorProblems(parent, label);
  const hint = "Run `chmod go-w` on it, or choose a place whose folders all belong to you or to root.";
  return [
    problem("root_replaceable", `Another user may change this folder above the ${label}.`, { file: parent, hint }),
  ];
}

function protectsEntries(stats: Stats, user: number): boolean {
  if (stats.uid !== user && stats.uid !== 0) return false;
  // Container platforms put every user in root's group.
  return (
    Boolean(stats.mode & STICKY) || (stats.uid === 0 ? !(stats.mode & WRITABLE_BY_OTHERS) : onlyOwnerWrites(stats))
  );
}

export function onlyOwnerWrites({ uid, gid, mode }: Stats): boolean {
  return !(mode & WRITABLE_BY_OTHERS) || (!(mode & WRITABLE_BY_ALL) && isOwnGroup(gid, uid));
}

/** Debian, Ubuntu and Fedora give each user a group to themselves, and then make every new folder writable by it. */
function isOwnGroup(gid: number, user: number): boolean {
  const rowsOf = (file: string, column: number) =>
    readFileSync(file, "utf8")
      .split("\n")
      .map((line) => line.split(":"))
      .filter((row) => row[column] === String(gid));
  const [[name, , uid] = [], ...others] = rowsOf("/etc/passwd", 3);
  const groups = rowsOf("/etc/group", 2);
  const isPrivate = ([group, , , members]: string[]) => group === name && (members === "" || members === name);
  return uid === String(user) && others.length === 0 && groups.length > 0 && groups.every(isPrivate);
}
