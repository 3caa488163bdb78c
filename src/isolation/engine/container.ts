import { readFileSync } from "node:fs";
import { CPU_PERIOD } from "../defaults.ts";
import type { Launch, PlacedMount } from "../driver.ts";
import { type Engine, LIBPOD } from "./connect.ts";
import type { Image } from "./images.ts";

export const HOSTNAME = "benchlock";

/** Everything that is asked of an engine for one step. A limit that the engine cannot keep is 0. */
export interface Container {
  name: string;
  image: Image;
  labels: Record<string, string>;
  launch: Launch;
  user: string;
  /** Read-only stand-ins for the volumes that the image declares, which would be writable and unbounded. */
  volumes: { name: string; target: string }[];
  cpuQuota: number;
  memory: number;
  memoryAndSwap: number;
  processes: number;
  ulimits: Record<string, number>;
}

export function describeContainer(
  engine: Engine,
  name: string,
  image: Image,
  launch: Launch,
  labels: Container["labels"],
): Container {
  const { offers, user } = engine;
  const { cpus, memory_bytes, processes } = launch.limits;
  const declared = engine.name === "docker" ? Object.keys(image.Config?.Volumes ?? {}) : [];
  const uncovered = declared
    .map((path) => path.replace(/\/+$/, ""))
    .filter((path) => !launch.mounts.some(({ target }) => target === path));
  return {
    ...{ name, image, labels, launch },
    user: `${user.uid}:${user.gid}`,
    volumes: uncovered.map((target, index) => ({ name: `${name}-${index}`, target })),
    cpuQuota: offers.includes("cpu_limit") ? Math.max(1000, Math.round(cpus * CPU_PERIOD)) : 0,
    memory: offers.includes("memory_limit") ? memory_bytes : 0,
    memoryAndSwap: offers.includes("swap_limit") ? memory_bytes : 0,
    processes: offers.includes("process_limit") ? processes : 0,
    ulimits: {
      core: 0,
      fsize: launch.fileBytes,
      nofile: ownLimit("open files", 65_536),
      nproc: ownLimit("processes", Math.min(2 ** 20, Number(readFileSync("/proc/sys/kernel/pid_max", "utf8")))),
    },
  };
}

/** An engine without privileges cannot raise a limit that it inherited, and Podman lowers its own to `pid_max`. */
function ownLimit(name: string, ceiling: number): number {
  const hard = new RegExp(`^Max ${name} +\\S+ +(\\d+)`, "m").exec(readFileSync("/proc/self/limits", "utf8"))?.[1];
  return Math.min(ceiling, Number(hard ?? ceiling));
}

export const tmpfsOptions = (bytes: number): string[] => [
  "rw",
  "exec",
  "nosuid",
  "nodev",
  `size=${bytes}`,
  "mode=1777",
];

export async function createContainer(engine: Engine, container: Container): Promise<void> {
  const { api } = engine;
  const { name, volumes, labels } = container;
  for (const volume of volumes)
    await api.call("POST", "/volumes/create", { body: { Name: volume.name, Labels: labels } });
  if (engine.name === "podman")
    await api.call("POST", `${LIBPOD}/containers/create`, { body: forPodman(engine, container) });
  else await api.call("POST", "/containers/create", { query: { name }, body: forDocker(engine, container) });
}

function forDocker({ security, user }: Engine, container: Container): object {
  const { launch } = container;
  const owned = (bytes: number) => [...tmpfsOptions(bytes), `uid=${user.uid}`, `gid=${user.gid}`].join();
  return {
    Image: container.image.Id,
    Entrypoint: launch.argv.slice(0, 1),
    Cmd: launch.argv.slice(1),
    Env: Object.entries(launch.env).map((pair) => pair.join("=")),
    WorkingDir: launch.cwd,
    User: container.user,
    Hostname: HOSTNAME,
    Labels: container.labels,
    Healthcheck: { Test: ["NONE"] },
    OpenStdin: launch.stdin,
    StdinOnce: launch.stdin,
    // With the mode `none` alone, Docker still spends a tenth of a second on setting up no network.
    NetworkDisabled: true,
    HostConfig: {
      NetworkMode: "none",
      IpcMode: "private",
      ReadonlyRootfs: true,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges", ...(security.includes("selinux") ? ["label=disable"] : [])],
      UsernsMode: security.includes("userns") ? "host" : "",
      Init: false,
      LogConfig: { Type: "none" },
      Mounts: [
        ...launch.mounts.flatMap(({ kind, source, target }) =>
          kind === "tmpfs" ? [] : [{ Type: "bind", Source: source, Target: target, ReadOnly: kind === "read_only" }],
        ),
        ...container.volumes.map(({ name, target }) => ({
          Type: "volume",
          Source: name,
          Target: target,
          ReadOnly: true,
        })),
      ],
      Tmpfs: Object.fromEntries(
        launch.mounts.flatMap((it) => (it.kind === "tmpfs" ? [[it.target, owned(it.bytes)]] : [])),
      ),
      ShmSize: launch.limits.memory_bytes,
      CpuPeriod: container.cpuQuota && CPU_PERIOD,
      CpuQuota: container.cpuQuota,
      Memory: container.memory,
      MemorySwap: container.memoryAndSwap,
      PidsLimit: container.processes,
      Ulimits: Object.entries(container.ulimits).map(([Name, limit]) => ({ Name, Soft: limit, Hard: limit })),
    },
  };
}

/** Podman's own form: its copy of Docker's turns mounts into text, in which a comma in a path starts an option. */
function forPodman({ security }: Engine, container: Container): object {
  const { launch, cpuQuota, memory, memoryAndSwap, processes } = container;
  const mountOf = (mount: PlacedMount) =>
    mount.kind === "tmpfs"
      ? { type: "tmpfs", source: "tmpfs", options: [...tmpfsOptions(mount.bytes), "notmpcopyup", "U"] }
      : { type: "bind", source: mount.source, options: ["rbind", mount.kind === "read_only" ? "ro" : "rw"] };
  return {
    name: container.name,
    image: container.image.Id,
    entrypoint: launch.argv.slice(0, 1),
    command: launch.argv.slice(1),
    env: launch.env,
    // Podman adds these two. Unsetting one would also remove the image's own.
    unsetenv: ["container", "TERM"].filter(
      (name) => !container.image.Config?.Env?.some((it) => it.startsWith(`${name}=`)),
    ),
    httpproxy: false,
    env_host: false,
    work_dir: launch.cwd,
    user: container.user,
    manage_password: false,
    hostname: HOSTNAME,
    labels: container.labels,
    healthconfig: { Test: ["NONE"] },
    stdin: launch.stdin,
    systemd: "false",
    sdnotifyMode: "ignore",
    netns: { nsmode: "none" },
    pidns: { nsmode: "private" },
    ipcns: { nsmode: "private" },
    ...(security.includes("rootless") && { userns: { nsmode: "keep-id" } }),
    use_image_hosts: true,
    use_image_resolve_conf: true,
    read_only_filesystem: true,
    read_write_tmpfs: false,
    cap_drop: ["ALL"],
    no_new_privileges: true,
    // The other way to let a container read a file under SELinux is to relabel the user's file.
    selinux_opts: ["disable"],
    log_configuration: { driver: "none" },
    image_volume_mode: "ignore",
    mounts: launch.mounts.map((mount) => ({ destination: mount.target, ...mountOf(mount) })),
    resource_limits: {
      ...(cpuQuota > 0 && { cpu: { period: CPU_PERIOD, quota: cpuQuota } }),
      ...(memory > 0 && { memory: { limit: memory, swap: memoryAndSwap || undefined } }),
      ...(processes > 0 && { pids: { limit: processes } }),
    },
    r_limits: Object.entries(container.ulimits).map(([type, limit]) => ({ type, soft: limit, hard: limit })),
  };
}
