import { comparatorsOf, workflowsOf } from "../../comparison/comparators/index.ts";
import { readPlan } from "../../comparison/plan/read.ts";
import { type ExecutorName, isCluster } from "../../execution/names.ts";

/** The settings hold a workflow's images and a cluster's options, and nothing else that a plan's run uses. */
export function needsSettings(input: { plan: string; executor?: ExecutorName }): boolean {
  return isCluster(input.executor) || runsWorkflows(input);
}

/** A plan that cannot be read is reported by the action itself. */
export function runsWorkflows({ plan }: { plan: string }): boolean {
  try {
    return workflowsOf(comparatorsOf(readPlan(plan).value)).length > 0;
  } catch {
    return false;
  }
}
