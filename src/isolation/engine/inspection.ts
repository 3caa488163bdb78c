import { isDeepStrictEqual } from "node:util";
import { CPU_PERIOD } from "../defaults.ts";
import { type Container, HOSTNAME } from "./container.ts";

type List<Item = string> = Item[] | null | undefined;

/** What an engine says of a container. Docker and Podman word some fields differently. */
export interface Inspection {
  Image: string;
  AppArmorProfile?: string;
  /** Podman's. Its `CapDrop` lists names where Docker's says `ALL`. */
  BoundingCaps?: List;
  State: { Status: string; Pid: number; ExitCode: number; OOMKilled: boolean; FinishedAt: string };
  Mounts: List<{ Type: string; Name?: string; Source: string; Destination: string; RW: boolean }>;
  Config: {
    User: string;
    Env: List;
    Entrypoint: List | string;
    Cmd: List;
    WorkingDir: string;
    Labels: Record<string, string> | null;
  };
  HostConfig: Record<"NetworkMode" | "PidMode" | "IpcMode" | "UTSMode", string> &
    Record<"Privileged" | "ReadonlyRootfs", boolean> &
    Record<"CapAdd" | "CapDrop" | "SecurityOpt" | "GroupAdd" | "VolumesFrom", List> &
    Record<"Devices" | "DeviceRequests" | "DeviceCgroupRules", List<unknown>> &
    Record<"CpuQuota" | "CpuPeriod" | "Memory" | "MemorySwap" | "PidsLimit", number | null> & {
      Tmpfs?: Record<string, string> | null;
      Ulimits: List<{ Name: string; Soft: number; Hard: number }>;
    };
}

/** What engines supply when the image does not. */
const ENGINE_VARIABLES = { HOSTNAME, PATH: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" };

/** The controls in which a created container differs from the one asked for. */
export function differences(asked: Container, found: Inspection, apparmor: boolean): string[] {
  const { launch } = asked;
  const { Config: config, HostConfig: host } = found;
  const limit = (wanted: number, actual: number | null) => wanted === 0 || actual === wanted;
  const options = host.SecurityOpt ?? [];
  const ulimits = new Map(host.Ulimits?.map((it) => [it.Name.replace("RLIMIT_", "").toLowerCase(), it]));
  const holds = {
    image: found.Image.replace("sha256:", "") === asked.image.Id.replace("sha256:", ""),
    command: [config.Entrypoint ?? [], config.Cmd ?? []].flat().join(" ") === launch.argv.join(" "),
    "working folder": config.WorkingDir === launch.cwd,
    labels: Object.entries(asked.labels).every(([name, value]) => config.Labels?.[name] === value),
    network: host.NetworkMode === "none",
    namespaces: [host.PidMode, host.IpcMode, host.UTSMode].every((mode) => ["", "private", "shareable"].includes(mode)),
    "read-only root": host.ReadonlyRootfs,
    capabilities:
      !host.Privileged &&
      isEmpty(host.CapAdd) &&
      ("BoundingCaps" in found ? isEmpty(found.BoundingCaps) : host.CapDrop?.includes("ALL")),
    "no-new-privileges": options.some((option) => /^no-new-privileges([:=]true)?$/.test(option)),
    "seccomp and AppArmor":
      options.every((option) => /^(no-new-privileges|label=disable$)/.test(option)) &&
      !(apparmor && found.AppArmorProfile === "unconfined"),
    user: config.User === asked.user,
    groups: isEmpty(host.GroupAdd),
    devices: [host.Devices, host.DeviceRequests, host.DeviceCgroupRules].every(isEmpty),
    environment: isDeepStrictEqual(
      { ...ENGINE_VARIABLES, ...variables(config.Env) },
      { ...ENGINE_VARIABLES, ...variables(asked.image.Config?.Env), ...launch.env },
    ),
    mounts: isEmpty(host.VolumesFrom) && isDeepStrictEqual(foundMounts(found), askedMounts(asked)),
    "CPU limit": limit(asked.cpuQuota, host.CpuQuota) && limit(asked.cpuQuota && CPU_PERIOD, host.CpuPeriod),
    "memory limit": limit(asked.memory, host.Memory),
    "swap limit": limit(asked.memoryAndSwap, host.MemorySwap),
    "process limit": limit(asked.processes, host.PidsLimit),
    ulimits: Object.entries(asked.ulimits).every(
      ([name, value]) => ulimits.get(name)?.Soft === value && ulimits.get(name)?.Hard === value,
    ),
  };
  return Object.entries(holds).flatMap(([control, held]) => (held ? [] : [control]));
}

function isEmpty(list: List<unknown>): boolean {
  return !list?.length;
}

export function variables(assignments: List): Record<string, string> {
  return Object.fromEntries((assignments ?? []).map((text) => text.split(/=(.*)/s, 2)));
}

function askedMounts({ launch, volumes }: Container): Record<string, string> {
  return Object.fromEntries([
    ...launch.mounts.map((it) => [it.target, `${it.kind} ${it.kind === "tmpfs" ? it.bytes : it.source}`]),
    ...volumes.map(({ name, target }) => [target, `read_only ${name}`]),
  ]);
}

function foundMounts({ Mounts, HostConfig }: Inspection): Record<string, string> {
  const sizeOf = (options: string) => /\bsize=(\d+)(,|$)/.exec(options)?.[1];
  return Object.fromEntries([
    ...(Mounts ?? []).map((it) => [it.Destination, `${it.RW ? "writable" : "read_only"} ${it.Name || it.Source}`]),
    ...Object.entries(HostConfig.Tmpfs ?? {}).map(([target, options]) => [target, `tmpfs ${sizeOf(options)}`]),
  ]);
}
