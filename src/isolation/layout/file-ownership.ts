import * as fs from "node:fs";
import { join } from "node:path";
import { mayAccess } from "../../core/files.ts";
import { type Host, withProgress } from "../../core/host.ts";
import { isWithin } from "../../core/paths.ts";
import { requireFreeSpace } from "../../core/tree.ts";
import { isRoot, type User } from "../driver.ts";
import { bytesUnder, copyTree, liveTree } from "../live-tree.ts";
import type { Mount } from "../spec.ts";

const ROOT: User = { uid: 0, gid: 0 };

/**
 * Tools are never root, and in a container they have no supplementary groups. This hands them root's folders to write
 * in, and copies of the inputs that only benchlock may read.
 */
export class FileOwnership {
  readonly #host: Host;
  readonly user: User;
  readonly #folder: string;
  readonly #handedOver: string[] = [];
  readonly #copies = new Map<string, Promise<Mount[]>>();

  constructor(host: Host, user: User, folder: string) {
    this.#host = host;
    this.user = user;
    this.#folder = folder;
  }

  /** Returns what hands the folder back. A folder inside one that another step still holds stays the tools'. */
  handOver(folder: string): () => void {
    this.#give(folder);
    this.#handedOver.push(folder);
    return () => {
      this.#handedOver.splice(this.#handedOver.indexOf(folder), 1);
      if (this.#handedOver.some((held) => isWithin(held, folder))) this.#give(folder);
      else transfer(folder, this.user, ROOT);
    };
  }

  #give(folder: string): void {
    transfer(folder, ROOT, this.user);
  }

  /** Mounts that show the same bytes as this one, all readable. Each copy is made once, however many steps use it. */
  async readable(mount: Mount, hidden: readonly string[]): Promise<Mount[]> {
    const { ino, ctimeNs } = fs.statSync(mount.source, { bigint: true });
    const masked = hidden.filter((path) => isWithin(mount.source, path));
    const key = JSON.stringify([mount.source, `${ino}`, `${ctimeNs}`, masked]);
    const copies = this.#copies.get(key) ?? this.#copyShut(mount.source, masked);
    this.#copies.set(key, copies);
    const overlays = (await copies).map(({ source, target }) => ({ source, target: join(mount.target, target) }));
    return overlays[0]?.target === mount.target ? overlays : [mount, ...overlays];
  }

  async #copyShut(root: string, hidden: readonly string[]): Promise<Mount[]> {
    const isHidden = (path: string) => hidden.some((it) => isWithin(it, path));
    const shut: string[] = [];
    for (const { path, stats } of liveTree(root)) {
      if (mayUse(this.user, stats) || !mayAccess(path)) continue;
      const name = path.toString();
      if (!isHidden(name) && !shut.some((it) => isWithin(it, name))) shut.push(name);
    }
    const mounts: Mount[] = [];
    for (const path of shut) {
      requireFreeSpace(this.#folder, bytesUnder(path), "An input that tools may not read is copied. Run as its owner.");
      const source = join(fs.mkdtempSync(join(this.#folder, "copy-")), "copy");
      await withProgress(this.#host, "Copying an input that tools may not read", undefined, async () => {
        if (!fs.statSync(path).isDirectory()) return fs.promises.copyFile(path, source, fs.constants.COPYFILE_FICLONE);
        fs.mkdirSync(source);
        copyTree(path, source, { skip: (relative) => isHidden(join(path, relative)), owner: this.user });
      });
      fs.lchownSync(source, this.user.uid, this.user.gid);
      mounts.push({ source, target: path.slice(root.length) });
    }
    return mounts;
  }
}

/** Whether a user may read, and enter or execute, as far as the entry's owner may. */
function mayUse(user: User, stats: fs.Stats): boolean {
  if (!stats.isFile() && !stats.isDirectory()) return true;
  const needed = 0o4 | ((stats.mode >> 6) & 0o1);
  const shift = stats.uid === user.uid ? 6 : stats.gid === user.gid ? 3 : 0;
  return ((stats.mode >> shift) & needed) === needed;
}

function transfer(folder: string, from: User, to: User): void {
  if (!isRoot()) return;
  for (const { path, stats } of liveTree(folder)) {
    // A file of root's with a second name may be one of the user's own, which must not change.
    const shared = from === ROOT && stats.isFile() && stats.nlink > 1;
    if (stats.uid === from.uid && !shared) fs.lchownSync(path, to.uid, to.gid);
  }
}
