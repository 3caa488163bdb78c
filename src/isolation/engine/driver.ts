import { randomBytes } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import pLimit from "p-limit";
import type { Host } from "../../core/host.ts";
import { isWithin } from "../../core/paths.ts";
import { fail, gather } from "../../core/problems.ts";
import { problem } from "../codes.ts";
import {
  CONFINEMENT,
  type Driver,
  type Exit,
  isRoot,
  type Launch,
  type Notes,
  type Running,
  toolUser,
} from "../driver.ts";
import type { EngineName } from "../drivers/names.ts";
import { emptyFolder, inMountOrder } from "../layout/mounts.ts";
import { complaintOf, type Reply } from "./api.ts";
import { connectEngine, type Engine, LIBPOD } from "./connect.ts";
import { type Container, createContainer, describeContainer } from "./container.ts";
import { emptyImage, type Image, requireImage } from "./images.ts";
import { differences, type Inspection, variables } from "./inspection.ts";
import { type Labels, removeContainer, removeLabelled } from "./labels.ts";
import { demultiplex } from "./streams.ts";

const KILL_PATIENCE_MS = 20_000;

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
      const running = await inTurn(async () => {
        await createContainer(engine, container);
        await requireAsAsked(engine, container);
        return startContainer(engine, container);
      });
      active++;
      const exited = running.exited
        .finally(() => active--)
        .then((exit) => (engine.name === "podman" ? withStrayOom(engine, exit, active === 0) : exit));
      // Nothing waits for the removal but `close`, which also checks it.
      removals.push(exited.then(() => removeContainer(engine.api, name)).catch(() => {}));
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

function inspect({ name, api }: Engine, container: Container): Promise<Inspection> {
  return api.call("GET", `${name === "podman" ? LIBPOD : ""}/containers/${container.name}/json`);
}

async function requireAsAsked(engine: Engine, container: Container): Promise<void> {
  const different = differences(container, await inspect(engine, container), engine.offers.includes("apparmor"));
  if (different.length === 0) return;
  const message = `${engine.api.name} made a container that differs from the request in: ${different.join(", ")}. It was not started.`;
  const hint = "Look for defaults in the engine's settings, or a proxy before its socket, that change containers.";
  fail(problem("container_mismatch", message, { hint }));
}

async function startContainer(engine: Engine, container: Container): Promise<Running> {
  const { api } = engine;
  const path = `/containers/${container.name}`;
  const streams = { stream: "1", stdout: "1", stderr: "1", stdin: container.launch.stdin ? "1" : "0" };
  const socket = await api.hijack(`${path}/attach`, streams);
  if (!(socket instanceof Socket)) return neverStarted(engine, container, socket);
  const { stdout, stderr, complete, fellBehind } = demultiplex(socket);
  const started = await api.send("POST", `${path}/start`).catch((error: unknown) => {
    socket.destroy();
    throw error;
  });
  if (started.status >= 400) {
    socket.destroy();
    return neverStarted(engine, container, started);
  }
  const gaveUp = new AbortController();
  let endedAt = Number.POSITIVE_INFINITY;
  const wait = (query?: Record<string, string>) =>
    api.call<{ StatusCode: number }>("POST", `${path}/wait`, { query, patienceMs: 0, signal: gaveUp.signal });
  const ended = async (): Promise<Exit> => {
    // Podman looks for the end four times a second. Once the output has closed, it is worth looking more often.
    const eager = engine.name === "podman" ? [complete.then(() => wait({ interval: "10ms" }))] : [];
    const { StatusCode: code } = await Promise.race([wait(), ...eager]);
    const { State } = await inspect(engine, container);
    endedAt = Date.parse(State.FinishedAt);
    // Whoever holds a channel may have stopped reading it.
    if (!container.launch.stdin) await complete.catch((error: unknown) => Promise.reject(api.lost(error)));
    return {
      code,
      outOfMemory: State.OOMKilled,
      underRoot: [126, 127].includes(code) && (await isUnderRoot(engine, container)),
    };
  };
  const exited = ended();
  exited.catch(() => socket.destroy());
  let killed = false;
  return {
    stdout,
    stderr,
    stdin: container.launch.stdin ? socket : undefined,
    exited,
    mayBeCut: () => engine.name === "docker" && fellBehind(endedAt),
    pid: async () => (await inspect(engine, container)).State.Pid || undefined,
    kill() {
      if (killed) return;
      killed = true;
      api.send("POST", `${path}/kill`, { signal: gaveUp.signal }).catch(() => gaveUp.abort());
      setTimeout(() => gaveUp.abort(), KILL_PATIENCE_MS).unref();
    },
  };
}

async function neverStarted(engine: Engine, container: Container, reply: Reply): Promise<Running> {
  const notStarted = complaintOf(reply);
  if (!/exec: |executable file|exec format/.test(notStarted))
    engine.api.valueOf({ ...reply, status: Math.max(400, reply.status) });
  const exit = { code: 127, notStarted, underRoot: await isUnderRoot(engine, container) };
  const nothing = () => Readable.from([], { objectMode: false });
  return { stdout: nothing(), stderr: nothing(), exited: Promise.resolve(exit), pid: async () => undefined, kill() {} };
}

/** Whether an image shuts `/root` and yet has its program, or a folder of its `PATH`, there. */
async function isUnderRoot({ api }: Engine, { name, image, launch }: Container): Promise<boolean> {
  if (!launch.image) return false;
  const stat = async (path: string): Promise<{ mode?: number; linkTarget?: string }> => {
    const { headers } = await api.send("HEAD", `/containers/${name}/archive`, { query: { path } });
    const encoded = headers["x-docker-container-path-stat"];
    return encoded ? JSON.parse(Buffer.from(String(encoded), "base64").toString()) : {};
  };
  const [program = ""] = launch.argv;
  const { PATH = "" } = { ...variables(image.Config?.Env), ...launch.env };
  const places = [program, (await stat(program)).linkTarget ?? "", ...PATH.split(":")];
  return (
    places.some((path) => path.startsWith("/") && isWithin("/root", path)) &&
    ((await stat("/root")).mode ?? 1) % 2 === 0
  );
}
