import { GiB, MiB } from "../core/limits.ts";
import type { Limits } from "./spec.ts";

/** Wide enough for a whole-genome caller: they stop a runaway tool, and a plan that wants less says so. */
export const DEFAULT_LIMITS: Limits = {
  wall_seconds: 72 * 3600,
  log_bytes: 64 * MiB,
  output_bytes: 512 * GiB,
  scratch_bytes: 512 * GiB,
  cpus: 1024,
  memory_bytes: 4096 * GiB,
  processes: 8192,
};

/** What a tool without an image sees of the host, read-only, where the host has it. */
export const SYSTEM_FOLDERS: readonly string[] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];

/**
 * The entries of `/etc` that come with them: what the loader, alternatives, the JVM, Python, Perl, R and fonts need,
 * and the settings that Debian moves out of FastQC. The rest of `/etc` describes the machine and may hold secrets.
 */
export const SYSTEM_SETTINGS =
  /^(alternatives|ld\.so\.cache|java(-.+)?|crypto-policies|python[\d.]*|perl|R|fonts|matplotlibrc|fastqc)$/;

/** The whole environment of a tool without an image, besides `HOME`, `TMPDIR` and what its step declares. */
export const FIXED_ENVIRONMENT: Readonly<Record<string, string>> = {
  PATH: "/usr/local/bin:/usr/bin:/bin",
  LANG: "C.UTF-8",
  LC_ALL: "C.UTF-8",
  TZ: "UTC",
};

/** Where a sandboxed tool sees relative targets. */
export const BASE = "/benchlock";

/** A step is stopped when less disk than this is free, while there is still room to write down why. */
export const DISK_RESERVE = 64 * MiB;

/** In microseconds: a cgroup's CPU quota is a share of this. */
export const CPU_PERIOD = 100_000;
