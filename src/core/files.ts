import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { problem } from "./codes.ts";
import { fail } from "./problems.ts";
import { formatBytes } from "./text.ts";

/** What any ordinary write, replacement or undone write changes. Strings, so that it fits in JSON. */
export interface FileIdentity {
  device: string;
  inode: string;
  size: number;
  mtime_ns: string;
  ctime_ns: string;
}

export interface OpenOptions {
  /** Refuse a symbolic link as the last part of the path. */
  noFollow?: boolean;
}

export function identityOf(stats: fs.BigIntStats): FileIdentity {
  return {
    device: String(stats.dev),
    inode: String(stats.ino),
    size: Number(stats.size),
    mtime_ns: String(stats.mtimeNs),
    ctime_ns: String(stats.ctimeNs),
  };
}

export function sameIdentity(a: FileIdentity, b: FileIdentity): boolean {
  return (Object.keys(a) as (keyof FileIdentity)[]).every((field) => a[field] === b[field]);
}

/** Opens a regular file for reading. It never blocks on a pipe. The caller closes `fd`. */
export function openRegular(path: string, { noFollow }: OpenOptions = {}): { fd: number; identity: FileIdentity } {
  const { O_RDONLY, O_NONBLOCK, O_NOFOLLOW } = fs.constants;
  const fd = fs.openSync(path, O_RDONLY | O_NONBLOCK | (noFollow ? O_NOFOLLOW : 0));
  const stats = fs.fstatSync(fd, { bigint: true });
  if (stats.isFile()) return { fd, identity: identityOf(stats) };
  fs.closeSync(fd);
  const found = stats.isDirectory() ? "a folder" : "a pipe or device";
  return fail(problem("file_not_regular", `This is ${found}, not a regular file.`, { file: path }));
}

export function readBounded(path: string, maxBytes: number, options?: OpenOptions): Buffer {
  const { fd, identity } = openRegular(path, options);
  try {
    if (identity.size > maxBytes) {
      const message = `The file is ${formatBytes(identity.size)}; the limit is ${formatBytes(maxBytes)}.`;
      fail(problem("file_too_large", message, { file: path }));
    }
    return fs.readFileSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** Up to `length` bytes from one end of a file, and the size of the whole. */
export function readPart(path: string, side: "start" | "end", length: number, options?: OpenOptions) {
  const { fd, identity } = openRegular(path, options);
  try {
    const part = Buffer.alloc(Math.min(length, identity.size));
    const read = fs.readSync(fd, part, { position: side === "start" ? 0 : identity.size - part.length });
    return { part: part.subarray(0, read), size: identity.size };
  } finally {
    fs.closeSync(fd);
  }
}

export function mayAccess(path: fs.PathLike, mode = fs.constants.R_OK): boolean {
  try {
    fs.accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

/** Decodes UTF-8 and drops a byte-order mark. */
export function decodeText(bytes: Uint8Array, file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    return fail(problem("text_encoding", "The file is not UTF-8 text.", { file, hint: "Save it as UTF-8." }), error);
  }
}

/**
 * Readers see the old file or the new one, never a part, even after a crash. With `exclusive`, an existing file is
 * kept and the call throws `EEXIST`.
 */
export function writeAtomic(
  path: string,
  data: string | Uint8Array,
  { mode, exclusive }: { mode?: number; exclusive?: boolean } = {},
): void {
  const draft = join(dirname(path), `.${basename(path).slice(0, 50)}.${randomUUID()}.tmp`);
  try {
    fs.writeFileSync(draft, data, { flag: "wx", mode, flush: true });
    (exclusive ? fs.linkSync : fs.renameSync)(draft, path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** Makes a new file and lets `fill` write it. If that fails, as on a full disk, no cut file is left. */
export function fillNew<Result>(path: string, fill: (fd: number) => Result): Result {
  const fd = fs.openSync(path, "wx");
  try {
    try {
      return fill(fd);
    } finally {
      // A network disk may report a failed write only now.
      fs.closeSync(fd);
    }
  } catch (error) {
    fs.rmSync(path, { force: true });
    throw error;
  }
}

/** Writes a new file and the folders above it. */
export function writeNew(path: string, data: string | Uint8Array): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  fillNew(path, (fd) => fs.writeFileSync(fd, data));
}
