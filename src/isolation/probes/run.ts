import { randomBytes } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { sha256 } from "../../core/digest.ts";
import type { Host } from "../../core/host.ts";
import { MiB } from "../../core/limits.ts";
import { isWithin } from "../../core/paths.ts";
import { Failure, failIfAny } from "../../core/problems.ts";
import { problem } from "../codes.ts";
import { BASE, FIXED_ENVIRONMENT, SYSTEM_FOLDERS } from "../defaults.ts";
import type { Mount, Step, StepResult } from "../spec.ts";
import { PROBE_LIMITS } from "./confirm.ts";
import { judge, judgeController, type Probe, type Sight, sightSchema } from "./judge.ts";

const ENGINE_SOCKETS = ["/run", "/var/run"].flatMap((folder) =>
  ["docker.sock", "podman/podman.sock", "containerd/containerd.sock"].map((name) => `${folder}/${name}`),
);
const HOME_CREDENTIALS = [
  ".aws",
  ".azure",
  ".config/gcloud",
  ".config/gh",
  ".docker",
  ".git-credentials",
  ".kube",
  ".netrc",
  ".npmrc",
  ".ssh",
];
/** By an engine, or by the shell that holds a tool back until its sandbox stands. */
const SET_INSIDE = ["HOSTNAME", "PWD", "SHLVL", "_"];
const HINT = "Run `benchlock doctor`. Inside a container, the engine may see other paths than benchlock does.";

/** Runs the probe program as an ordinary step, so that it meets what a tool would. `folder` is private and empty. */
export async function runProbes(
  host: Host,
  folder: string,
  run: (step: Step) => Promise<StepResult>,
): Promise<{ probes: Probe[]; sight: Sight }> {
  const listener = await openListener();
  try {
    const canary = randomBytes(32);
    const step = probeStep(host, folder, listener.port, canary);
    const { problem: failed } = await run(step);
    if (failed?.kind === "check") {
      throw new Failure([problem("probe_failed", failed.message, { hint: HINT, excerpt: failed.excerpt })]);
    }
    if (failed) throw new Failure([failed]);
    const sight = sightSchema.parse(JSON.parse(fs.readFileSync(step.stdoutFile as string, "utf8")));
    const variables = [...Object.keys({ ...FIXED_ENVIRONMENT, ...step.env }), "HOME", "TMPDIR", ...SET_INSIDE];
    return {
      sight,
      probes: judge(sight, { canaryDigest: sha256(canary), connections: await listener.control(), variables }),
    };
  } finally {
    listener.close();
  }
}

/** Looks at a controller from outside, while it waits to start. */
export function probeController(pid: number): Probe[] {
  const read = (path: string) => fs.readFileSync(`/proc/${pid}/${path}`, "utf8");
  return judgeController(read("net/dev"), read("root/etc/resolv.conf"));
}

export function requirePassed(probes: readonly Probe[]): void {
  const failed = probes.filter(({ result }) => result === "fail");
  failIfAny(
    failed.map(({ id, expected, observed }) =>
      problem("probe_failed", `The probe ${id} expected ${expected} and observed ${observed}.`, { hint: HINT }),
    ),
  );
}

async function openListener() {
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    socket.destroy();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  return {
    port,
    close: () => server.close(),
    /** Shows that the listener was there to be reached. It takes connections in order, so the count is then whole. */
    async control(): Promise<number> {
      await once(connect(port, "127.0.0.1").resume(), "close");
      return connections;
    },
  };
}

function probeStep(host: Host, folder: string, hostPort: number, canary: Buffer): Step {
  const mount = (name: string, content: Buffer): Mount => {
    fs.writeFileSync(join(folder, name), content);
    // Writable by all, so that only the mount can refuse a write.
    fs.chmodSync(join(folder, name), 0o666);
    return { source: join(folder, name), target: name };
  };
  const { DOCKER_HOST, HOME = "/root", XDG_RUNTIME_DIR } = host.env;
  const request = {
    hostPort,
    canary: `${BASE}/canary`,
    sockets: [
      ...ENGINE_SOCKETS,
      ...(DOCKER_HOST?.startsWith("unix://") ? [DOCKER_HOST.slice("unix://".length)] : []),
      ...(XDG_RUNTIME_DIR ? [`${XDG_RUNTIME_DIR}/docker.sock`, `${XDG_RUNTIME_DIR}/podman/podman.sock`] : []),
    ],
    credentials: [
      ...HOME_CREDENTIALS.map((name) => join(HOME, name)),
      "/run/secrets",
      "/var/run/secrets",
      "/etc/shadow",
    ],
  };
  const libraries = nodeLibraries();
  fs.mkdirSync(join(folder, "work"));
  return {
    label: "The sandbox's probe program",
    argv: [process.execPath, `${BASE}/probe.mjs`, JSON.stringify(request)],
    env: libraries.length > 0 ? { LD_LIBRARY_PATH: libraries.join(":") } : {},
    cwd: "work",
    stage: folder,
    readOnly: [
      mount("canary", canary),
      mount("probe.mjs", fs.readFileSync(join(host.installRoot, "runtime", "probe.mjs"))),
      ...[process.execPath, ...libraries].map((path) => ({ source: path, target: path })),
    ],
    writable: [{ source: join(folder, "work"), target: "work", maxBytes: MiB, backing: "disk" }],
    hidden: [],
    limits: PROBE_LIMITS,
    logFile: join(folder, "log"),
    stdoutFile: join(folder, "sight.json"),
  };
}

/** The probe program runs on this very Node, so that it needs nothing of any image. Some builds bring libraries. */
function nodeLibraries(): string[] {
  const loaded = fs.readFileSync("/proc/self/maps", "utf8").match(/\/.*\.so(\.[\d.]+)?$/gm) ?? [];
  return [...new Set(loaded.map(dirname))].filter((path) => !SYSTEM_FOLDERS.some((system) => isWithin(system, path)));
}
