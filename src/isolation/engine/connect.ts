import { existsSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { problem } from "../codes.ts";
import { type Control, isRoot, toolUser, type User } from "../driver.ts";
import type { EngineName } from "../drivers/names.ts";
import { kill, settles } from "../processes.ts";
import { EngineApi } from "./api.ts";

/** A container engine that answers. */
export interface Engine {
  name: EngineName;
  version: string;
  api: EngineApi;
  /** The controls that depend on the engine and its kernel. */
  offers: Control[];
  /** Names such as `seccomp`, `selinux`, `userns` and `rootless`. */
  security: string[];
  user: User;
  close(): Promise<void>;
}

interface Info {
  ServerVersion: string;
  CgroupVersion?: string;
  CgroupDriver?: string;
  SecurityOptions: string[] | null;
  MemoryLimit: boolean;
  SwapLimit: boolean;
  CpuCfsQuota: boolean;
  PidsLimit: boolean;
}

interface PodmanInfo {
  version: { Version: string };
  host: {
    cgroupVersion: string;
    cgroupManager: string;
    cgroupControllers: string[] | null;
    security: Record<"apparmorEnabled" | "seccompEnabled" | "rootless", boolean>;
  };
}

export const LIBPOD = "/v4.0.0/libpod";
/** Version 1.51 is that of Docker 28.5, the newest that benchlock has run on. */
const NEWEST_DOCKER_API = 51;
const GREETING_MS = 20_000;

/** What Podman needs to find its settings and its store. Proxies and credentials are not among them. */
const PODMAN_VARIABLES = /^(PATH|HOME|USER|XDG_\w+|CONTAINERS_\w+|STORAGE_(DRIVER|OPTS)|DBUS_SESSION_BUS_ADDRESS)$/;

/** `folder` is private to the run, and has a path short enough for a socket. */
export function connectEngine(host: Host, name: EngineName, folder: string): Promise<Engine> {
  return name === "docker" ? connectDocker(dockerSocket(host)) : connectPodman(host, folder);
}

export function dockerSocket({ env }: Host): string {
  const address = env.DOCKER_HOST || "unix:///var/run/docker.sock";
  if (address.startsWith("unix://")) return address.slice("unix://".length);
  return unavailable(
    "DOCKER_HOST names an engine that is not on a local socket.",
    "Set it to unix://PATH, or unset it.",
  );
}

/** Docker has deprecated calls that name no version, and no one version suits both its old and its new releases. */
async function greetDocker(socket: string): Promise<{ api: EngineApi; info: Info }> {
  const options = { patienceMs: GREETING_MS };
  const { headers } = await new EngineApi("Docker", socket).send("GET", "/_ping", options);
  const offered = Number(/^1\.(\d+)$/.exec(String(headers["api-version"]))?.[1] ?? NEWEST_DOCKER_API);
  const api = new EngineApi("Docker", socket, `1.${Math.min(offered, NEWEST_DOCKER_API)}`);
  return { api, info: await api.call<Info>("GET", "/info", options) };
}

export async function connectDocker(socket: string): Promise<Engine> {
  const { api, info } = await greetDocker(socket).catch((error: Error) => {
    if (errorCode(error.cause) === "EACCES") {
      unavailable(
        "This user may not use Docker.",
        "Add the user to the group that owns Docker's socket, and log in again.",
      );
    }
    return unavailable("No Docker engine answers.", "Install and start Docker, or point DOCKER_HOST at its socket.");
  });
  const security = (info.SecurityOptions ?? [])
    .filter((option) => !option.includes("profile=unconfined"))
    .map((option) => /name=(\w+)/.exec(option)?.[1] ?? "");
  const limits = info.CgroupDriver !== "none";
  const offers = present({
    seccomp: security.includes("seccomp"),
    apparmor: security.includes("apparmor"),
    cgroup_v2: limits && info.CgroupVersion === "2",
    cpu_limit: limits && info.CpuCfsQuota,
    memory_limit: limits && info.MemoryLimit,
    swap_limit: limits && info.MemoryLimit && info.SwapLimit,
    process_limit: limits && info.PidsLimit,
  });
  // Rootless Docker maps its user to 0 and to no other ID, so there 0 is the user who is not root.
  const user = security.includes("rootless") && !isRoot() ? { uid: 0, gid: 0 } : toolUser();
  return { name: "docker", version: info.ServerVersion, api, offers, security, user, close: async () => {} };
}

/** Podman has no daemon, so the run starts a service of its own, which ends with it. */
export async function connectPodman(host: Host, folder: string): Promise<Engine> {
  const { execa } = await import("execa");
  const api = new EngineApi("Podman", join(folder, "podman.sock"));
  const env = Object.fromEntries(Object.entries(host.env).filter(([name]) => PODMAN_VARIABLES.test(name)));
  const argv = ["--pdeathsig", "TERM", "podman", "system", "service", "--time=0", `unix://${api.socket}`];
  const service = execa("setpriv", argv, {
    env,
    extendEnv: false,
    cwd: folder,
    detached: true,
    reject: false,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const hasEnded = () => service.pid === undefined || service.exitCode !== null || service.signalCode !== null;
  const close = async () => {
    if (!hasEnded()) kill(-(service.pid as number));
    await settles(hasEnded);
    service.stderr?.destroy();
  };
  // Its socket appears a moment before it listens, so only an answer shows that it is there.
  let info: PodmanInfo | undefined;
  await settles(async () => {
    info = await api.call<PodmanInfo>("GET", `${LIBPOD}/info`, { patienceMs: GREETING_MS }).catch(() => undefined);
    return info !== undefined || hasEnded();
  }, GREETING_MS);
  if (!info) {
    const isSlow = !hasEnded();
    await close();
    if (isSlow)
      unavailable("Podman is installed, but did not answer in time.", "Try again when the machine is less busy.");
    const { exitCode, stderr } = await service;
    if (exitCode === 127 || service.pid === undefined)
      unavailable("Podman is not installed.", "Install the package `podman`, version 4 or later.");
    unavailable("Podman does not start.", "`podman info` says why. benchlock needs version 4 or later.", stderr);
  }
  const { cgroupVersion, cgroupManager, cgroupControllers, security } = info.host;
  // Without systemd's session for its user, rootless Podman lists controllers but gives a container no group of its own.
  const hasGroups = !security.rootless || (cgroupVersion === "v2" && cgroupManager === "systemd");
  const limits = (controller: string) => hasGroups && (cgroupControllers ?? []).includes(controller);
  const offers = present({
    seccomp: security.seccompEnabled,
    apparmor: security.apparmorEnabled && !security.rootless,
    cgroup_v2: cgroupVersion === "v2",
    cpu_limit: limits("cpu"),
    memory_limit: limits("memory"),
    swap_limit:
      limits("memory") && (cgroupVersion === "v2" || existsSync("/sys/fs/cgroup/memory/memory.memsw.limit_in_bytes")),
    process_limit: limits("pids"),
  });
  return {
    name: "podman",
    version: info.version.Version,
    api,
    offers,
    security: security.rootless ? ["rootless"] : [],
    user: toolUser(),
    close,
  };
}

function present(controls: Partial<Record<Control, boolean>>): Control[] {
  return (Object.keys(controls) as Control[]).filter((control) => controls[control]);
}

function unavailable(message: string, hint: string, excerpt?: string): never {
  return fail(problem("sandbox_unavailable", message, { hint, excerpt }));
}
