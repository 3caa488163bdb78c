import type { Readable, Writable } from "node:stream";
import type { DriverName, EngineName, Isolation } from "./drivers/names.ts";
import type { IsolationRecord, Limits, Mount } from "./spec.ts";

/** What a driver that confines enforces, whatever the kernel offers. */
export const CONFINEMENT = [
  "no_network",
  "confined_files",
  "read_only_root",
  "no_capabilities",
  "no_new_privileges",
  "non_root_user",
  "private_processes",
  "ulimits",
  "tmpfs_limit",
] as const;

export const CONTROLS = [
  ...CONFINEMENT,
  "seccomp",
  "apparmor",
  "cpu_limit",
  "memory_limit",
  "swap_limit",
  "process_limit",
  "cgroup_v2",
  "non_root_controller",
] as const;
export type Control = (typeof CONTROLS)[number];

export interface User {
  uid: number;
  gid: number;
}

/** A mount of a step. Its target is absolute, and one without a source is a tmpfs. */
export type PlacedMount =
  (Mount & { kind: "read_only" | "writable" }) | { kind: "tmpfs"; target: string; bytes: number; source?: undefined };

/** A step with every decision made. A driver carries it out and adds nothing. */
export interface Launch {
  image?: string;
  argv: readonly string[];
  env: Readonly<Record<string, string>>;
  cwd: string;
  /** Parents come before what is mounted inside them. */
  mounts: readonly PlacedMount[];
  /** Links that the host's root has in place of folders, such as `/bin`, by their path. */
  links: Readonly<Record<string, string>>;
  limits: Limits;
  /** The size that no file can pass. */
  fileBytes: number;
  stdin: boolean;
  /** Standard input and output are the caller's, who may stop reading. */
  hasChannel: boolean;
  /** A private host folder that lasts as long as the sandbox. */
  folder: string;
  /** The host's folder behind the step's home. */
  home: string;
}

export interface Exit {
  /** 128 plus the signal's number after a signal. */
  code: number;
  outOfMemory?: boolean;
  /** Why the program never ran. */
  notStarted?: string;
  /** The program lies where only root may go. */
  underRoot?: boolean;
}

export interface Running {
  stdout: Readable;
  stderr: Readable;
  stdin?: Writable;
  /** The host's ID of a process inside the sandbox. */
  pid(): Promise<number | undefined>;
  /** Settles when every process of the step is gone. */
  exited: Promise<Exit>;
  /** Asked once standard output has been read: whether the engine may have dropped its end. */
  mayBeCut?(): boolean;
  kill(): void;
}

export interface DriverRequest {
  isolation: Isolation;
  /** `strict` demands cgroup v2, AppArmor and a non-root controller; `standard` uses them where present. */
  profile: "standard" | "strict";
  /** Every image that a step will name. With any, `auto` considers only drivers that run images. */
  images: readonly string[];
  /** A private, existing folder on the disk that holds the run's outputs. Its owner, or clean-up after a kill, removes it. */
  workFolder: string;
  /** On a cluster's node: the `findings` of the same driver where the run began. */
  findings?: unknown;
  /** On a cluster's node: the probes that an earlier job of the same run passed there. */
  proven?: IsolationRecord;
}

/** Where a driver notes what it starts, for whoever cleans up after a kill. */
export interface Notes {
  /** Private, with a path short enough for a socket. */
  folder: string;
  labels: Record<string, string>;
  add(facts: { engine?: EngineName; socket?: string }): void;
  /** Notes a process that leads a group. */
  addLeader(pid: number): void;
}

/** Decides how a step is confined. */
export interface Driver {
  name: DriverName;
  version: string | null;
  enforces: readonly Control[];
  /** Who tools are, as they see it. */
  user: User;
  /** Whether tools may use every file that benchlock may. */
  sharesAccess: boolean;
  /** What it checked on opening and need not check again on each node, as JSON. */
  findings?: unknown;
  /** The hash of the file that stands for each image, where the driver runs files. */
  sifs?: Record<string, string>;
  start(launch: Launch): Promise<Running>;
  close(): Promise<void>;
}

export const isRoot = (): boolean => process.getuid?.() === 0;

/** Tools run as whoever runs benchlock, so that what they write is that user's. Root's get an ID that nobody has. */
export function toolUser(): User {
  return isRoot() ? { uid: 65532, gid: 65532 } : { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 };
}
