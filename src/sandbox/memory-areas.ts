import { once } from "node:events";
import * as fs from "node:fs";
import { join, relative } from "node:path";
import { isWithin } from "../core/paths.ts";
import { fail } from "../core/problems.ts";
import { listFolder, removeTree } from "../core/tree.ts";
import { problem } from "./codes.ts";
import type { Job, Running, User } from "./driver.ts";
import type { Area } from "./layout.ts";
import { copyTree, reopen } from "./live-tree.ts";

const TMPFS_MAGIC = 0x01021994;

/**
 * A tmpfs vanishes with its sandbox, unless somebody holds it open. So the job first says that its mounts are made, and
 * waits for a line while benchlock takes hold of them. The shell reads only this fixed text, never the step's argv.
 */
export function gated(job: Job): Job {
  const gate = `echo; read -r _ && exec "$@"${job.stdin ? "" : " </dev/null"}`;
  return { ...job, argv: ["/bin/sh", "-c", gate, "sh", ...job.argv], stdin: true };
}

/** The tmpfs folders of one job, held from before its tool starts until they are copied out. */
export class MemoryAreas {
  readonly #job: Job;
  readonly #held = new Map<Area, number>();

  constructor(job: Job) {
    this.#job = job;
  }

  /** Takes hold of each area, fills it from its source, and lets the tool start. */
  async hold(running: Running, areas: readonly Area[], owner?: User): Promise<void> {
    await Promise.race([once(running.stdout, "readable"), running.exited]);
    const pid = running.stdout.read(1) && (await running.pid());
    if (!pid) return;
    for (const area of areas) {
      this.#held.set(area, fs.openSync(`/proc/${pid}/root${area.target}`, fs.constants.O_DIRECTORY));
      const path = this.pathOf(area);
      if (fs.statfsSync(path).type !== TMPFS_MAGIC) {
        fail(problem("container_mismatch", "A folder that must be a tmpfs is not one."));
      }
      copyTree(area.source, path, { skip: this.#isMounted(area), owner });
    }
    running.stdin?.write("\n");
  }

  /** Where the area's files can be read now. */
  pathOf(area: Area): string {
    return this.#held.has(area) ? `/proc/self/fd/${this.#held.get(area)}/` : area.source;
  }

  /** Replaces what each source holds with what the tool left. */
  copyOut(): void {
    for (const area of this.#held.keys()) {
      if (area.temporary) continue;
      reopen(this.pathOf(area));
      for (const name of listFolder(area.source)) removeTree(join(area.source, name));
      copyTree(this.pathOf(area), area.source);
    }
  }

  close(): void {
    for (const fd of this.#held.values()) fs.closeSync(fd);
  }

  #isMounted({ target }: Area): (path: string) => boolean {
    const inside = this.#job.mounts.filter((mount) => mount.target.startsWith(`${target}/`));
    return (path) => inside.some((mount) => isWithin(relative(target, mount.target), path));
  }
}
