import * as fs from "node:fs";
import { errorCode } from "../core/errors.ts";
import { MiB } from "../core/limits.ts";
import type { User } from "./driver.ts";

const SLASH = Buffer.from("/");
const GONE_OR_SHUT = new Set(["ENOENT", "ENOTDIR", "EACCES"]);
/** `copyFile` truncates its target, which has ext4 send it to the disk at once. For a small file, that is most of the cost. */
const SMALL_BYTES = MiB;

/**
 * A folder and all under it, parents first, as a tool may have it: entries come and go during the walk, and names
 * need not be UTF-8. Links are never followed.
 */
export function* liveTree(root: string | Buffer): Generator<{ path: Buffer; stats: fs.Stats }> {
  const pending = [Buffer.from(root)];
  for (let path = pending.pop(); path; path = pending.pop()) {
    try {
      const stats = fs.lstatSync(path);
      yield { path, stats };
      if (!stats.isDirectory()) continue;
      for (const name of fs.readdirSync(path, "buffer")) pending.push(Buffer.concat([path, SLASH, name]));
    } catch (error) {
      if (!GONE_OR_SHUT.has(errorCode(error) ?? "")) throw error;
    }
  }
}

/** The bytes in a folder's files. A sparse file counts in full, since whoever hashes or copies it reads it all. */
export function bytesUnder(root: string): number {
  let bytes = 0;
  for (const { stats } of liveTree(root)) if (stats.isFile()) bytes += stats.size;
  return bytes;
}

/** Gives the owner back the access that a tool took off its own files, so that nothing escapes being counted. */
export function reopen(root: string): void {
  for (const { path, stats } of liveTree(root)) {
    const needed = stats.isDirectory() ? 0o700 : stats.isFile() ? 0o400 : 0;
    if ((stats.mode & needed) !== needed && stats.uid === process.getuid?.()) fs.chmodSync(path, stats.mode | needed);
  }
}

interface CopyOptions {
  /** Picks the relative paths to leave out. */
  skip?(path: string): boolean;
  owner?: User;
}

/** Copies folders, files and links into an existing folder. */
export function copyTree(from: string, to: string, { skip, owner }: CopyOptions = {}): void {
  for (const { path, stats } of liveTree(from)) {
    const relative = path.subarray(Buffer.byteLength(from));
    if (relative.length === 0 || skip?.(relative.toString().replace(/^\//, ""))) continue;
    const target = Buffer.concat([Buffer.from(`${to}/`), relative]);
    if (stats.isDirectory()) fs.mkdirSync(target, { recursive: true });
    else if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(path, "buffer"), target);
    else if (stats.isFile()) {
      if (stats.size <= SMALL_BYTES) fs.writeFileSync(target, fs.readFileSync(path), { flag: "wx", mode: 0o600 });
      else fs.copyFileSync(path, target, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
      // A copy belongs to whoever makes it, so it must not keep a set-user-ID bit.
      fs.chmodSync(target, stats.mode & 0o777);
    } else continue;
    if (owner) fs.lchownSync(target, owner.uid, owner.gid);
  }
}
