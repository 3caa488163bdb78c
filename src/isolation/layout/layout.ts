import * as fs from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { MiB } from "../../core/limits.ts";
import { isWithin } from "../../core/paths.ts";
import { fail } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { removeTreeAsync } from "../../core/tree.ts";
import { problem } from "../codes.ts";
import { BASE, FIXED_ENVIRONMENT } from "../defaults.ts";
import type { Launch, PlacedMount } from "../driver.ts";
import type { Mount, Step, WritableMount } from "../spec.ts";
import type { FileOwnership } from "./file-ownership.ts";
import { covers, emptyFolder, type hostRoot, inMountOrder, makeMountPoints } from "./mounts.ts";

/** A tmpfs is this much larger than its bound, so that passing the bound can be told from reaching it. */
const TMPFS_SLACK = MiB;

/** What the steps of one sandbox share. */
export interface Shared {
  folder: string;
  /** Hidden from every step. */
  hidden: readonly string[];
  sharedFiles: readonly Mount[];
  hostRoot: ReturnType<typeof hostRoot>;
  /** Without it, a folder that should lie in memory lies on disk, and is bounded by watching it. */
  hasTmpfs: boolean;
  ownership?: FileOwnership;
}

export interface Layout {
  launch: Launch;
  /** The folders that the step may fill, with their targets made absolute. */
  areas: WritableMount[];
  /** Undoes at once what the layout did to the step's folders, and resolves when its temporary files are gone too. */
  release(): Promise<void>;
}

/** Decides everything that a sandboxed step sees. */
export async function confinedLayout(step: Step, shared: Shared): Promise<Layout> {
  const { folder } = shared;
  const placed = <Kind extends Mount>(mount: Kind): Kind => ({ ...mount, target: resolve(BASE, mount.target) });
  const writable = step.writable.map(
    (mount): WritableMount => (shared.hasTmpfs ? mount : { ...mount, backing: "disk" }),
  );
  const backing = writable.some((mount) => mount.backing === "memory") ? "memory" : "disk";
  const temporary = { ...temporaryArea(step, folder, backing), target: "/tmp" };
  const areas = [temporary, ...writable.map(placed)];
  const root = step.image ? { mounts: [], links: {} } : shared.hostRoot;
  const declared = step.readOnly.map(placed).filter((mount) => step.image || !isShownBy(root.mounts, mount));
  const hidden = [...step.hidden, ...shared.hidden];
  const readable = await Promise.all(declared.map((mount) => shared.ownership?.readable(mount, hidden) ?? [mount]));
  const readOnly = ({ source, target }: Mount): PlacedMount => ({ kind: "read_only", source, target });
  const mounts = inMountOrder([
    ...[...root.mounts, ...shared.sharedFiles, ...readable.flat()].map(readOnly),
    ...areas.map(mountOf),
    ...covers([...root.mounts, ...declared], hidden, folder).map(readOnly),
    ...covers(areas, step.hidden, folder).map(readOnly),
  ]);
  makeMountPoints(mounts, folder);
  const handBacks = areas.filter((it) => it.backing === "disk").map(({ source }) => shared.ownership?.handOver(source));
  return {
    launch: { ...launchOf(step, areas, folder, temporary), cwd: resolve(BASE, step.cwd), mounts, links: root.links },
    areas,
    release() {
      for (const handBack of handBacks) handBack?.();
      return backing === "disk" ? removeTreeAsync(temporary.source) : Promise.resolve();
    },
  };
}

/** With no sandbox, mounts are links under the stage, and every bound is kept by watching the disk. */
export function openLayout(step: Step, { folder }: Shared): Layout {
  const temporary = temporaryArea(step, folder, "disk");
  const areas = [temporary, ...step.writable.map((mount): WritableMount => ({ ...mount, backing: "disk" }))];
  const mounts = [...step.writable, ...step.readOnly].sort((a, b) => a.target.length - b.target.length);
  const links = mounts.flatMap((mount) => link(mount, step.stage));
  const inAreas = links.filter((path) => areas.some(({ source }) => isWithin(source, path)));
  return {
    launch: {
      ...launchOf(step, areas, folder, temporary),
      cwd: resolve(step.stage, step.cwd),
      mounts: [],
      links: {},
    },
    areas,
    release() {
      for (const path of inAreas) fs.rmSync(path, { force: true });
      return removeTreeAsync(temporary.source);
    },
  };
}

function link({ source, target }: Mount, stage: string): string[] {
  const place = resolve(stage, target);
  if (fs.existsSync(place) && fs.realpathSync.native(place) === source) return [];
  if (isAbsolute(target) && !isWithin(stage, place)) {
    const hint = "Choose another --isolation.";
    fail(problem("sandbox_unavailable", `Without a sandbox, nothing can be placed at ${quote(target)}.`, { hint }));
  }
  fs.mkdirSync(dirname(place), { recursive: true });
  fs.rmSync(place, { force: true });
  fs.symlinkSync(source, place);
  return [join(fs.realpathSync.native(dirname(place)), place.slice(dirname(place).length))];
}

function isShownBy(root: readonly Mount[], { source, target }: Mount): boolean {
  const open = (fs.statSync(source).mode & 0o004) !== 0;
  return open && source === target && root.some((it) => it.source === it.target && isWithin(it.source, source));
}

function temporaryArea(step: Step, folder: string, backing: WritableMount["backing"]): WritableMount {
  const source = backing === "disk" ? fs.mkdtempSync(join(folder, "tmp-")) : emptyFolder(folder);
  return { source, target: source, maxBytes: step.limits.scratch_bytes, backing, temporary: true };
}

function mountOf({ source, target, backing, maxBytes }: WritableMount): PlacedMount {
  if (backing === "disk") return { kind: "writable", source, target };
  return { kind: "tmpfs", target, bytes: maxBytes + TMPFS_SLACK };
}

function launchOf(step: Step, areas: readonly WritableMount[], folder: string, home: Mount) {
  const { image, argv, limits } = step;
  return {
    image,
    argv,
    env: { ...(!image && FIXED_ENVIRONMENT), HOME: home.target, TMPDIR: home.target, ...step.env },
    limits: {
      ...limits,
      cpus: Math.min(limits.cpus, availableParallelism()),
      memory_bytes: Math.min(limits.memory_bytes, totalmem()),
    },
    fileBytes: Math.max(...areas.map(({ maxBytes }) => maxBytes)) + 1,
    stdin: step.channel !== undefined,
    hasChannel: step.channel !== undefined,
    folder,
    home: home.source,
  };
}
