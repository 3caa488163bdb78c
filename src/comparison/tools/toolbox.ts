import { basename, posix } from "node:path";
import type { Sandbox } from "../../execution/executor.ts";
import type { Mount } from "../../isolation/spec.ts";
import type { Produced } from "../comparators/comparator.ts";
import type { PinnedInputs } from "../inputs/pinned-inputs.ts";
import { inputFiles, type ResolvedPlan } from "../plan/resolve.ts";
import type { PlanWorkflow } from "../plan/workflows.ts";
import type { CallsetRecord } from "../run/journal.ts";
import type { Run } from "../run/run.ts";

/** What it takes to start a plan's tools, and all that they can be shown. */
export interface Toolbox {
  pinned: PinnedInputs;
  /** Absent when no tool has to start. */
  sandbox?: Sandbox;
  /** Paths that no tool sees unless it declares them. */
  hidden: readonly string[];
  /** Absent when no workflow is selected. It lists the tasks in `record` even when one fails. */
  runWorkflow?(workflow: PlanWorkflow, record: CallsetRecord, part: Pick<Run, "host" | "onStart">): Promise<Produced>;
}

/** An input, then its sidecars, in a folder of their own and under their own names. */
export function inputMounts(plan: ResolvedPlan, pinned: PinnedInputs, id: string): Mount[] {
  return inputFiles(plan, [id]).map((file) => {
    const { path, real } = pinned.file(file.id);
    return { source: real, target: inputTarget(id, path) };
  });
}

export function inputTarget(id: string, path: string): string {
  return posix.join("in", id, basename(path));
}
