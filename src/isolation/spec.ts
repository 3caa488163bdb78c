import type { Duplex } from "node:stream";
import * as z from "zod";
import type { Problem } from "../core/problems.ts";
import { DRIVERS } from "./drivers/names.ts";

export interface Resources {
  cpus: number;
  memory_bytes: number;
}

/** `cpus` and `memory_bytes` are clamped to the machine that runs the step. */
export interface Limits extends Resources {
  wall_seconds: number;
  /** Standard error and, unless it is redirected, standard output. */
  log_bytes: number;
  /** The redirected standard output, and the default bound of the folder for declared outputs. */
  output_bytes: number;
  /** The step's temporary folder, which is also its home. */
  scratch_bytes: number;
  processes: number;
}

export interface Mount {
  /** A file or folder on the host, with every link resolved. */
  source: string;
  /** Where the tool sees it: relative to `Sandbox.base`, or absolute. `none` can place only relative ones. */
  target: string;
}

export interface WritableMount extends Mount {
  maxBytes: number;
  /** `memory` is a size-capped tmpfs, filled from `source` and copied back when the step ends. It needs `/bin/sh`. */
  backing: "disk" | "memory";
  /** Its bound is the limit `scratch_bytes`, not `output_bytes`. In memory, it is not copied back. */
  temporary?: boolean;
}

/** One command, and everything that it may touch. */
export interface Step {
  /** Names the step in messages, as in "Step 2 of mutect2". */
  label: string;
  /** A digest reference or an image ID. Without one, the root is the host's system folders, read-only. */
  image?: string;
  /** Paths as the tool sees them. No shell reads it, and an image's entrypoint does not run. */
  argv: readonly string[];
  /** Added to the fixed environment, or to the image's own. */
  env: Readonly<Record<string, string>>;
  /** The target of one of the writable mounts. */
  cwd: string;
  /** A private host folder, the same for steps that share files. `none` lays the mounts out under it. */
  stage: string;
  readOnly: readonly Mount[];
  writable: readonly WritableMount[];
  /** Resolved host files and folders that stay unreadable even where they lie under a mounted folder. */
  hidden: readonly string[];
  limits: Limits;
  /** What its author asked for, which a cluster then reserves. A limit may be only a generous default. */
  needs?: Partial<Resources>;
  logFile: string;
  stdoutFile?: string;
  /**
   * The caller may accept a status other than 0. A sandbox that breaks gives such a status too, so it must first say
   * that it stands. That needs `/bin/sh`.
   */
  statusMatters?: boolean;
  /** Pass the log to `Host.toolOutput` as it comes. */
  relay?: boolean;
  /** Connects the caller to standard input and output. Without it, there is no standard input. */
  channel?: (stream: Duplex) => void;
  /**
   * The step is a WDL controller: its two probes are taken before its program starts, and join the record. It loads
   * while the other probes run, so its caller must wait for `proof` before sending it anything of a user's.
   */
  controller?: boolean;
  /** Hears that the step has stopped waiting, for its probes or in a cluster's queue. */
  onStart?(): void;
  /** Cancels this step alone. */
  signal?: AbortSignal;
}

/** Where a step ran, as every manifest says it. */
export const placementSchema = z.object({
  node: z.string().optional().describe("The machine that it ran on. On a cluster, `isolation.nodes` has its controls."),
  restarts: z
    .array(z.object({ node: z.string().optional(), problem: z.string() }))
    .optional()
    .describe("Each earlier start that the cluster broke off, and the code of the cause."),
});

export interface StepResult extends z.output<typeof placementSchema> {
  /** Null when the step was stopped. */
  exitCode: number | null;
  seconds: number;
  /** Why the step did not succeed, with the log's tail as its excerpt. Absent only after exit 0 within every limit. */
  problem?: Problem;
}

const machineIsolationSchema = z.object({
  driver: z.enum(DRIVERS),
  version: z.string().nullable(),
  profile: z.enum(["standard", "strict"]),
  /** True when every probe that applies passed. Always false for `none`. */
  established: z.boolean(),
  /** Under Apptainer: the SHA-256 of the SIF that ran, by its pinned image. */
  sifs: z.record(z.string(), z.string()).optional(),
  controls: z.record(z.string(), z.enum(["enforced", "absent"])),
  probes: z.array(
    z.object({
      id: z.string(),
      expected: z.string(),
      observed: z.string(),
      result: z.enum(["pass", "fail", "not_applicable"]),
    }),
  ),
});

export const isolationSchema = machineIsolationSchema.extend({
  /** What each node of a cluster showed before its first tool. `controls` above then has only what all of them enforce. */
  nodes: z.record(z.string(), machineIsolationSchema.pick({ controls: true, probes: true })).optional(),
});

/** What the evidence says of a sandbox. It holds no host path. */
export type IsolationRecord = z.output<typeof isolationSchema>;
