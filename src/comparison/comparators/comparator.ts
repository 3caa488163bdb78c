import type { Sha256 } from "../../core/digest.ts";
import type { JsonPath } from "../../core/json.ts";
import type { Output } from "../../files/collect.ts";
import type { ToolCommand } from "../plan/commands.ts";
import type { PlanFile } from "../plan/files.ts";
import type { Finding } from "../plan/rules/finding.ts";
import type { DeclaredComparator } from "../plan/schema.ts";
import type { PlanWorkflow } from "../plan/workflows.ts";
import type { CallsetRecord, OutputRecord } from "../run/journal.ts";

/** How a callset comes to be. Nothing outside this folder asks which kind it has. */
export interface Comparator {
  /** As the plan has it. */
  declared: DeclaredComparator;
  at: JsonPath;
  origin: "execute" | "slot" | "file";
  /** The plan's word on what made the callset, where no tool is asked for its version. */
  declaredVersion?: string;
  /** A name for each file of the callset: an output role, a slot or an input. */
  parts: string[];
  /** The plan's inputs that are the callset. */
  callsetInputs: string[];
  /** The inputs that it says it analyses. */
  analysisInputs: string[];
  /** The tools that it starts. Their pins, versions, argv and access to the truth are checked for it. */
  commands: ToolCommand[];
  /** The workflows that it runs. Their text, images and access to the truth are checked for it. */
  workflows: PlanWorkflow[];
  /** What it reads besides the plan's inputs and its commands' tools. */
  files: PlanFile[];
  /** Hashes of its own fields, which `pin` writes. */
  derivedPins: { at: JsonPath; sha256: Sha256 }[];
  /** The rules of its own kind that it breaks. An `unpinned` plan may lack what `pin` fills in. */
  findings(unpinned: boolean): Finding[];
  /** Puts what it makes into the evidence, and says which of those files form the callset. */
  produce(means: Means): Promise<Produced>;
}

/** What one kind of comparator says of itself. A list that it leaves out is empty. */
export type Traits = Pick<Comparator, "origin" | "parts" | "produce"> & Partial<Comparator>;

export type Produced = Pick<CallsetRecord, "outputs" | "files">;

/** A comparator as it runs for one sample. */
export interface SampleComparator extends Comparator {
  /** Absent in a plan without `samples`. */
  sample_id?: string;
  /** Tells it from every other of the plan. */
  key: string;
}

/** All that a run lets a comparator do. */
export interface Means {
  /** Runs a command in the sandbox, and keeps its declared outputs. */
  run(command: ToolCommand): Promise<OutputRecord[]>;
  /** Runs a workflow's tasks in the sandbox, and keeps its declared outputs. */
  runWorkflow(workflow: PlanWorkflow): Promise<Produced>;
  /** Where one of its `files` was read. */
  locate(file: PlanFile): { path: string; real: string };
  keep(outputs: (Output & { role: string })[]): Promise<OutputRecord[]>;
}
