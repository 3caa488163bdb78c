import { statSync } from "node:fs";
import { join } from "node:path";
import type { Sha256 } from "../core/digest.ts";
import { type FileIdentity, identityOf, sameIdentity } from "../core/files.ts";
import { groupsOf } from "../core/groups.ts";
import { hashFiles } from "../core/hash-files.ts";
import type { Host } from "../core/host.ts";
import { failIfAny } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { problem } from "./codes.ts";

export interface ProtectedFile {
  /** Names the file in messages, with no host path. */
  label: string;
  /** As the user named it: a link that is pointed elsewhere shows as a change. */
  path: string;
  sha256: Sha256;
  identity: FileIdentity;
}

export interface Checkpoint {
  after: string;
  /** `stat` compares device, inode, size, mtime and ctime; `sha256` also reads every byte again. */
  method: "stat" | "sha256";
  files: number;
}

/** The files that must hold still for a whole run, and the record of each time that they were checked. */
export class Checkpoints {
  readonly taken: Checkpoint[] = [];
  readonly #host: Host;
  readonly #files = new Map<string, ProtectedFile>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** A file that is protected already keeps its first record. */
  protect(files: Iterable<ProtectedFile>): void {
    for (const file of files) if (!this.#files.has(file.path)) this.#files.set(file.path, file);
  }

  /** Outputs that lie under `root`, and have not been touched since they were hashed. */
  protectOutputs(root: string, outputs: readonly { path: string; sha256: Sha256; identity?: FileIdentity }[]): void {
    for (const { path, sha256, identity = identityOf(statSync(join(root, path), { bigint: true })) } of outputs)
      this.protect([{ label: `The output ${quote(path)}`, path: join(root, path), sha256, identity }]);
  }

  async check(after: string, method: Checkpoint["method"]): Promise<void> {
    const files = [...this.#files.values()];
    let changed = files.filter(({ path, identity }) => {
      const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
      return !stats || !sameIdentity(identity, identityOf(stats));
    });
    if (changed.length === 0 && method === "sha256") {
      // Links to one file are read once.
      const links = groupsOf(files, ({ identity }) => identity);
      const requests = links.map(([{ path }]) => ({ path }));
      const hashes = await hashFiles(this.#host, "Checking protected files", requests);
      changed = links.flatMap((names, index) => names.filter(({ sha256 }) => hashes[index]?.sha256 !== sha256));
    }
    failIfAny(
      changed.map(({ label, path }) =>
        problem("protected_file_changed", `${label} changed during the run, as seen after ${after}.`, {
          file: path,
          hint: "Nothing may write to, replace, link or chmod a pinned file while a run lasts.",
        }),
      ),
    );
    this.taken.push({ after, method, files: files.length });
  }
}
