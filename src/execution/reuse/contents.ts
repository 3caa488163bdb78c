import { statSync } from "node:fs";
import { join } from "node:path";
import { digestOf, type Sha256 } from "../../core/digest.ts";
import { type FileIdentity, identityOf } from "../../core/files.ts";
import { hashFiles } from "../../core/hash-files.ts";
import type { Hashed } from "../../core/hashing.ts";
import type { Host } from "../../core/host.ts";
import { walkTree } from "../../core/tree.ts";

/** Without the change time, which moves whenever a task's folder links to the file. */
const nameOf = ({ device, inode, size, mtime_ns }: FileIdentity) => `${device}:${inode}:${size}:${mtime_ns}`;
const nameAt = (path: string) => nameOf(identityOf(statSync(path, { bigint: true })));

/** The hashes of what steps read. A file is read once in a run, however many steps and names it has. */
export class Contents {
  readonly #host: Host;
  readonly #hashes = new Map<string, Sha256 | Promise<Sha256>>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** Files that the run has hashed for another reason. */
  remember(files: Iterable<Pick<Hashed, "identity" | "sha256">>): void {
    for (const { identity, sha256 } of files) this.#hashes.set(nameOf(identity), sha256);
  }

  /** Snapshots that were hashed as they were written. */
  rememberCopies(folder: string, copies: readonly { staged: string; sha256: Sha256 }[]): void {
    for (const { staged, sha256 } of copies) this.#hashes.set(nameAt(join(folder, staged)), sha256);
  }

  /** Of a file's bytes, or of a folder's names and bytes. A link in a folder counts as the file that it leads to. */
  async of(path: string): Promise<string> {
    if (!statSync(path).isDirectory()) return this.#ofFile(path);
    const entries = [...walkTree(path)].map(async (entry) => {
      const inner = join(path, entry.path);
      const isFile = statSync(inner, { throwIfNoEntry: false })?.isFile();
      return [entry.path, isFile ? await this.#ofFile(inner) : entry.kind];
    });
    return digestOf(await Promise.all(entries));
  }

  #ofFile(path: string): Sha256 | Promise<Sha256> {
    const name = nameAt(path);
    const hash =
      this.#hashes.get(name) ??
      hashFiles(this.#host, "Hashing a step's input", [{ path }]).then(([hashed]) => (hashed as Hashed).sha256);
    this.#hashes.set(name, hash);
    return hash;
  }
}
