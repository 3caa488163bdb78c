import type { Host } from "../../core/host.ts";
import type { Problem } from "../../core/problems.ts";
import type { EvidenceFolder } from "../../evidence/folder.ts";
import type { Disclosure } from "../../evidence/manifest.ts";
import type { Sandbox } from "../../execution/executor.ts";
import type { Budgets } from "../settings.ts";
import type { WdlSource } from "../source/source.ts";
import type { Controllers } from "./controllers.ts";
import type { BoundImages } from "./images.ts";
import type { Artifact, TaskRecord, TaskStatus } from "./records.ts";

export interface WorkflowRequest {
  source: WdlSource;
  /** Without it, the workflow runs. */
  task?: string;
  /** WDL inputs as JSON. Each file is the absolute host path of a snapshot under `inputFolder`. */
  inputs: Record<string, unknown>;
  /** This workflow's snapshots: `inputsFolder(evidence)`, or a folder under it. */
  inputFolder: string;
  /** The snapshot that stands for each URL, from `snapshotMapped`. */
  urls?: Record<string, string>;
  /** Snapshots that are placed beside another, by that one's path, wherever a task is given it. */
  neighbours?: Record<string, string[]>;
  /** Each `call.output` here is kept as one more output: a list, with an item for each time that the call ran. */
  callOutputs?: string[];
  images: BoundImages;
  budgets: Budgets;
  copyInputs?: boolean;
  /** For every task, under its own. */
  env?: Record<string, string>;
  /** The evidence's folder for this workflow's `outputs/` and `tasks/`. Without it, they lie at the top. */
  under?: string;
  /** Names it in the display of progress. Without it, there is none. */
  label?: string;
  /** Stops this workflow's tasks alone. */
  signal?: AbortSignal;
  /** Hears of each change in a task's state. */
  onTask?(status: TaskStatus): void;
}

export interface WorkflowResult {
  /** Empty when the workflow succeeded. Otherwise the first is the cause. */
  problems: Problem[];
  /** By name, without the workflow's. Each file is its path in the evidence folder. Empty after a failure. */
  outputs: Record<string, unknown>;
  artifacts: Artifact[];
  tasks: TaskRecord[];
  seconds: number;
  /** The call whose outputs could not be evaluated, where that ended the workflow. */
  failedIn?: string;
}

/** What the workflows of one run share. */
export interface Context {
  host: Host;
  evidence: EvidenceFolder;
  sandbox: Sandbox;
  controllers: Controllers;
  backing: "disk" | "memory";
  disclosure: Disclosure;
  /** Host paths that neither a task nor miniwdl may see through the system's folders. */
  hidden?: readonly string[];
  /** The inodes that outputs have taken. Evidence holds no two names of one file, so a second use needs a copy. */
  linked: Set<bigint>;
  /** Removes a folder while the next workflow runs. */
  discard(folder: string): void;
  /** Where the evidence keeps a finished task's file, by its inode. */
  kept: Map<bigint, string>;
}

/** One workflow while it runs. */
export interface WorkflowContext extends Context {
  request: WorkflowRequest;
  /** On the host: miniwdl's own folder for the workflow, and the one that holds its tasks' folders. */
  folders: { miniwdl: string; tasks: string };
  /** Fires at the first problem. */
  signal: AbortSignal;
  report(status: TaskStatus): void;
  /** The host's path for one that the controller gave, which must lie in this workflow. */
  confined(seen: string): string;
}
