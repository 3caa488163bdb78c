import * as fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { problem } from "../../core/codes.ts";
import { canonicalPath, isWithin } from "../../core/paths.ts";
import { fail } from "../../core/problems.ts";
import { listFolder } from "../../core/tree.ts";
import { SYSTEM_FOLDERS, SYSTEM_SETTINGS } from "../defaults.ts";
import type { PlacedMount, User } from "../driver.ts";
import type { Mount } from "../spec.ts";

/** The host's system folders as a tool's root. A folder that is a link into another stays a link. */
export function hostRoot(): { mounts: Mount[]; links: Record<string, string> } {
  const settings = listFolder("/etc").flatMap((name) => (SYSTEM_SETTINGS.test(name) ? [`/etc/${name}`] : []));
  const present = [...SYSTEM_FOLDERS, ...settings]
    .filter((path) => fs.existsSync(path))
    .map((target) => ({ source: fs.realpathSync.native(target), target }));
  const isLink = ({ source, target }: Mount) => dirname(target) === "/" && source.startsWith("/usr/");
  return {
    mounts: present.filter((mount) => !isLink(mount)),
    links: Object.fromEntries(present.filter(isLink).map(({ source, target }) => [target, source.slice(1)])),
  };
}

/** One that stays empty, in a sandbox's folder. */
export const emptyFolder = (sharedFolder: string): string => join(sharedFolder, "empty");

/** Writes the files that every step of a sandbox shares: its user's entries, and what covers hidden paths. */
export function writeSharedFiles(folder: string, { uid, gid }: User): Mount[] {
  fs.writeFileSync(join(folder, "no-file"), "", { mode: 0 });
  fs.mkdirSync(emptyFolder(folder));
  fs.chmodSync(emptyFolder(folder), 0o755);
  const files = {
    passwd: `benchlock:x:${uid}:${gid}::/tmp:/bin/sh\nroot:x:0:0::/root:/bin/sh\n`,
    group: `benchlock:x:${gid}:\nroot:x:0:\n`,
    hosts: "127.0.0.1 localhost benchlock\n::1 localhost\n",
    "resolv.conf": "",
  };
  return Object.entries(files).map(([name, text]) => {
    fs.writeFileSync(join(folder, name), text);
    fs.chmodSync(join(folder, name), 0o644);
    return { source: join(folder, name), target: `/etc/${name}` };
  });
}

/** Covers each hidden path wherever a mount would show it. A mount from inside a hidden folder is meant, and stays. */
export function covers(mounts: readonly Mount[], hidden: readonly string[], sharedFolder: string): Mount[] {
  const shown = mounts.flatMap(({ source, target }) =>
    hidden
      .filter((path) => isWithin(source, path) && fs.existsSync(path))
      .filter((path, _, all) => !all.some((outer) => outer !== path && isWithin(outer, path)))
      .map((path) => ({ path, target: join(target, relative(source, path)) })),
  );
  return shown.map(({ path, target }) => {
    if (!fs.statSync(path).isDirectory()) return { source: join(sharedFolder, "no-file"), target };
    const source = fs.mkdtempSync(join(sharedFolder, "cover-"));
    fs.chmodSync(source, 0o755);
    return { source, target };
  });
}

/** Parents first. Of two mounts with one target, the later stays. */
export function inMountOrder(mounts: readonly PlacedMount[]): PlacedMount[] {
  const byTarget = new Map(mounts.map((mount) => [mount.target, mount]));
  return [...byTarget.values()].sort((a, b) => a.target.split("/").length - b.target.split("/").length);
}

/**
 * Makes the mount points that lie in benchlock's own folders, where an engine would make them as root or could not
 * make them at all.
 */
export function makeMountPoints(mounts: readonly PlacedMount[], sharedFolder: string): void {
  for (const [index, { source, target }] of mounts.entries()) {
    const parent = mounts.findLast((outer, at) => at < index && target.startsWith(`${outer.target}/`));
    if (!parent?.source || (parent.kind !== "writable" && !isWithin(sharedFolder, parent.source))) continue;
    const point = join(parent.source, relative(parent.target, target));
    if (!isWithin(parent.source, canonicalPath(point))) {
      fail(
        problem("file_not_regular", "A link leads out of the folder where an input must be placed.", { file: point }),
      );
    }
    if (fs.existsSync(point)) continue;
    const isFile = source !== undefined && !fs.statSync(source).isDirectory();
    fs.mkdirSync(isFile ? dirname(point) : point, { recursive: true });
    if (isFile) fs.writeFileSync(point, "", { flag: "wx" });
  }
}
