import { randomBytes } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import type { Host } from "../../core/host.ts";
import { fail, gather } from "../../core/problems.ts";
import { problem } from "../codes.ts";
import { CONFINEMENT, type Driver, type Exit, isRoot, type Launch, type Notes, toolUser } from "../driver.ts";
import type { EngineName } from "../drivers/names.ts";
import { emptyFolder, inMountOrder } from "../layout/mounts.ts";
import { connectEngine, type Engine } from "./connect.ts";
import { type Container, createContainer, describeContainer } from "./container.ts";
import { emptyImage, type Image, requireImage } from "./images.ts";
import { differences } from "./inspection.ts";
import { type Labels, removeContainer, removeLabelled } from "./labels.ts";
import { inspect, startContainer } from "./start.ts";

/** Docker and Podman. Each step is a container that is created, inspected, and only then started. */
export async function openEngineDriver(
  host: Host,
  name: EngineName,
  named: readonly string[],
  notes: Notes,
): Promise<Driver> {
  const engine = await connectEngine(host, name, notes.folder);
  try {
    notes.add({ engine: name, socket: name === "docker" ? engine.api.socket : undefined });
    const driver = await driverOn(engine, notes.labels, named);
    return { ...driver, close: () => driver.close().finally(engine.close) };
  } catch (error) {
    await engine.close();
    throw error;
  }
}

async function driverOn(engine: Engine, labels: Labels, named: readonly string[]): Promise<Driver> {
  const images = new Map<string | undefined, Promise<Image>>(named.map((name) => [name, requireImage(engine, name)]));
  await gather([...images.values()]);
  let active = 0;
  // Podman's service can crash when it starts two containers at once. They still run side by side.
  const inTurn = pLimit(engine.name === "podman" ? 1 : Number.POSITIVE_INFINITY);
  const removals: Promise<unknown>[] = [];
  return {
    name: engine.name,
    version: engine.version,
    enforces: [...CONFINEMENT, ...engine.offers],
    user: engine.user,
    // A container's user has no supplementary groups.
    sharesAccess: !isRoot() && (process.getgroups?.() ?? []).every((gid) => gid === toolUser().gid),
    async start(launch) {
      const image =
        images.get(launch.image) ??
        (launch.image ? requireImage(engine, launch.image) : emptyImage(engine, launch.links));
      images.set(launch.image, image);
      const name = `benchlock-${randomBytes(8).toString("hex")}`;
      const container = describeContainer(
        engine,
        name,
        await image,
        engine.name === "podman" ? withPodmanMounts(launch) : launch,
        labels,
      );
      const { removable, ...running } = await inTurn(async () => {
        await createContainer(engine, container);
        await requireAsAsked(engine, container);
        return startContainer(engine, container);
      });
      active++;
      const exited = running.exited
        .finally(() => active--)
        .then((exit) => (engine.name === "podman" ? withStrayOom(engine, exit, active === 0) : exit));
      // Nothing waits for the removal but `close`, which also checks it.
      removals.push(removable.then(() => removeContainer(engine.api, name)).catch(() => {}));
      return { ...running, exited };
    },
    async close() {
      await Promise.all(removals);
      const { left } = await removeLabelled(engine, `benchlock.run=${labels["benchlock.run"]}`);
      if (left === 0) return;
      const hint = "Run `benchlock cleanup`.";
      fail(
        problem("cleanup_incomplete", `${engine.api.name} still has ${left} of the run's containers and volumes.`, {
          hint,
        }),
      );
    },
  };
}

/**
 * Takes two places that Podman would fill itself: `/run/secrets` with the host's subscription keys, and `/dev/shm` with
 * a mount that newer versions make read-only along with the root.
 */
function withPodmanMounts(launch: Launch): Launch {
  const mounts = inMountOrder([
    { kind: "tmpfs", target: "/dev/shm", bytes: launch.limits.memory_bytes },
    ...launch.mounts,
    { kind: "read_only", source: emptyFolder(launch.folder), target: "/run/secrets" },
  ]);
  return { ...launch, mounts };
}

/**
 * Some builds of Podman's monitor note a kill for memory in the service's working folder, where Podman never looks. The
 * note names no container, so it goes to one that was killed, or else to the last that ends.
 */
function withStrayOom({ api }: Engine, exit: Exit, isLast: boolean): Exit {
  const note = join(dirname(api.socket), "oom");
  if (!existsSync(note) || !(isLast || exit.outOfMemory || exit.code === 137)) return exit;
  rmSync(note);
  return { ...exit, outOfMemory: true };
}

async function requireAsAsked(engine: Engine, container: Container): Promise<void> {
  const different = differences(container, await inspect(engine, container), engine.offers.includes("apparmor"));
  if (different.length === 0) return;
  const message = `${engine.api.name} made a container that differs from the request in: ${different.join(", ")}. It was not started.`;
  const hint = "Look for defaults in the engine's settings, or a proxy before its socket, that change containers.";
  fail(problem("container_mismatch", message, { hint }));
}
