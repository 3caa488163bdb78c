import { Socket } from "node:net";
import { Readable } from "node:stream";
import { isWithin } from "../../core/paths.ts";
import type { Exit, Running } from "../driver.ts";
import { settles } from "../processes.ts";
import { complaintOf, type Reply } from "./api.ts";
import { type Engine, LIBPOD } from "./connect.ts";
import type { Container } from "./container.ts";
import { type Inspection, variables } from "./inspection.ts";
import { demultiplex } from "./streams.ts";

const KILL_PATIENCE_MS = 20_000;

type State = Inspection["State"];

interface Started extends Running {
  /** Resolves when the step has exited, and the engine has tidied up after it. */
  removable: Promise<unknown>;
}

export function inspect({ name, api }: Engine, container: Container): Promise<Inspection> {
  return api.call("GET", `${name === "podman" ? LIBPOD : ""}/containers/${container.name}/json`);
}

export async function startContainer(engine: Engine, container: Container): Promise<Started> {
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
  const tidied = api.call<{ StatusCode: number }>("POST", `${path}/wait`, { patienceMs: 0, signal: gaveUp.signal });
  const lastState = async (): Promise<State> => {
    const early = engine.name === "podman" ? [complete.then(() => stopped(engine, container))] : [];
    const state = await Promise.race([tidied.then(() => undefined), ...early]);
    if (state) return state;
    const { StatusCode: ExitCode } = await tidied;
    return { ...(await inspect(engine, container)).State, ExitCode };
  };
  const ended = async (): Promise<Exit> => {
    const { ExitCode: code, FinishedAt, OOMKilled } = await lastState();
    endedAt = Date.parse(FinishedAt);
    if (!container.launch.hasChannel) await complete.catch((error: unknown) => Promise.reject(api.lost(error)));
    return {
      code,
      outOfMemory: OOMKilled,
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
    removable: exited.then(() => tidied),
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

/**
 * Podman's `wait` looks four times a second, and answers only after a second Podman has tidied up, which takes as long as
 * a start. Once the output has closed, the container's own state tells of the end sooner.
 */
async function stopped(engine: Engine, container: Container): Promise<State | undefined> {
  let state: State | undefined;
  const isOver = await settles(async () => {
    state = (await inspect(engine, container)).State;
    return ["stopped", "exited"].includes(state.Status);
  });
  return isOver ? state : undefined;
}

async function neverStarted(engine: Engine, container: Container, reply: Reply): Promise<Started> {
  const notStarted = complaintOf(reply);
  if (!/exec: |executable file|exec format/.test(notStarted))
    engine.api.valueOf({ ...reply, status: Math.max(400, reply.status) });
  const exit = { code: 127, notStarted, underRoot: await isUnderRoot(engine, container) };
  const nothing = () => Readable.from([], { objectMode: false });
  const exited = Promise.resolve(exit);
  return { stdout: nothing(), stderr: nothing(), exited, removable: exited, pid: async () => undefined, kill() {} };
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
