import { realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { errorCode } from "./errors.ts";

/** True for a relative POSIX path that cannot leave its folder and fits on one line of `SHA256SUMS`. */
export function isConfinedPath(path: string): boolean {
  return (
    path.length <= 1024 &&
    !/[\p{Cc}\\]/u.test(path) &&
    path.split("/").every((part) => part !== "" && part !== "." && part !== ".." && Buffer.byteLength(part) <= 255)
  );
}

/** True when `path` is `folder` or lies under it. Compares text: resolve links first. */
export function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

export function overlap(a: string, b: string): boolean {
  return isWithin(a, b) || isWithin(b, a);
}

/** The absolute path with every link resolved, even when its last parts do not exist yet. */
export function canonicalPath(path: string): string {
  const absolute = resolve(path);
  try {
    return realpathSync.native(absolute);
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
    return join(canonicalPath(dirname(absolute)), basename(absolute));
  }
}

/** The folders above a relative POSIX path, outermost first. */
export function parentsOf(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join("/"));
}
