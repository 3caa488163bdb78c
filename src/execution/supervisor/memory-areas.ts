import * as fs from "node:fs";
import { join, relative } from "node:path";
import { isWithin } from "../../core/paths.ts";
import { fail } from "../../core/problems.ts";
import { listFolder, removeTreeAsync } from "../../core/tree.ts";
import { problem } from "../../isolation/codes.ts";
import type { User } from "../../isolation/driver.ts";
import type { Layout } from "../../isolation/layout/layout.ts";
import { copyTree } from "../../isolation/live-tree.ts";
import type { WritableMount } from "../../isolation/spec.ts";

const TMPFS_MAGIC = 0x01021994;

/** The tmpfs folders of one step. Each would vanish with its sandbox, so it is held open until it is copied out. */
export class MemoryAreas {
  readonly #layout: Layout;
  readonly #held = new Map<WritableMount, number>();

  constructor(layout: Layout) {
    this.#layout = layout;
  }

  /** Takes hold of each through a process in the sandbox, and fills it from its source. */
  hold(pid: number, owner?: User): void {
    for (const area of this.#layout.areas.filter(({ backing }) => backing === "memory")) {
      this.#held.set(area, fs.openSync(`/proc/${pid}/root${area.target}`, fs.constants.O_DIRECTORY));
      const path = this.pathOf(area);
      // A link in the image would have led to the host's own files.
      if (fs.statfsSync(path).type !== TMPFS_MAGIC || !isMountPoint(pid, area.target)) {
        fail(problem("container_mismatch", `The sandbox has no tmpfs of its own at ${area.target}.`));
      }
      copyTree(area.source, path, { skip: this.#isMounted(area), owner });
    }
  }

  /** Where the area's files can be read now. */
  pathOf(area: WritableMount): string {
    return this.#held.has(area) ? `/proc/self/fd/${this.#held.get(area)}/` : area.source;
  }

  /** Replaces what each source holds with what the tool left. */
  async copyOut(): Promise<void> {
    for (const area of this.#held.keys()) {
      if (area.temporary) continue;
      for (const name of listFolder(area.source)) await removeTreeAsync(join(area.source, name));
      copyTree(this.pathOf(area), area.source);
    }
  }

  close(): void {
    for (const fd of this.#held.values()) fs.closeSync(fd);
  }

  #isMounted({ target }: WritableMount): (path: string) => boolean {
    const inside = this.#layout.launch.mounts.filter((mount) => mount.target.startsWith(`${target}/`));
    return (path) => inside.some((mount) => isWithin(relative(target, mount.target), path));
  }
}

function isMountPoint(pid: number, path: string): boolean {
  const escaped = path.replace(
    /[ \t\n\\]/g,
    (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return fs.readFileSync(`/proc/${pid}/mounts`, "utf8").includes(` ${escaped} tmpfs `);
}
