import type { JsonPath } from "../../core/json.ts";
import { evaluatorCommands, type ToolCommand } from "../plan/commands.ts";
import { type PlanView, samplePlans } from "../plan/samples.ts";
import type { DeclaredComparator, Plan } from "../plan/schema.ts";
import type { PlanWorkflow } from "../plan/workflows.ts";
import { keyOf } from "../run/layout.ts";
import type { Comparator, SampleComparator, Traits } from "./comparator.ts";
import { precomputedComparator } from "./precomputed.ts";
import { toolComparator } from "./tool.ts";
import { workflowComparator } from "./workflow.ts";

export function comparatorOf(plan: PlanView, declared: DeclaredComparator, index: number): SampleComparator {
  const sample_id = plan.sample?.id;
  const at = ["comparators", index];
  const empty = { callsetInputs: [], analysisInputs: [], commands: [], workflows: [], files: [], derivedPins: [] };
  const comparator = { declared, at, ...empty, findings: () => [], ...ofItsKind(plan, declared, at) };
  return { ...comparator, sample_id, key: keyOf({ id: declared.id, sample_id }) };
}

function ofItsKind(plan: PlanView, declared: DeclaredComparator, at: JsonPath): Traits {
  switch (declared.mode) {
    case "execute":
      return toolComparator(plan, declared, at);
    case "precomputed":
      return precomputedComparator(plan, declared, at);
    case "workflow":
      return workflowComparator(plan, declared, at);
  }
}

/** Each comparator of each sample. */
export function comparatorsOf(plan: Plan): SampleComparator[] {
  return samplePlans(plan).flatMap((view) =>
    view.comparators.map((declared, index) => comparatorOf(view, declared, index)),
  );
}

export function commandsOf(comparators: readonly Comparator[]): ToolCommand[] {
  return comparators.flatMap(({ commands }) => commands);
}

export function workflowsOf(comparators: readonly Comparator[]): PlanWorkflow[] {
  return comparators.flatMap(({ workflows }) => workflows);
}

/** The callers' commands, and then the evaluator's. */
export function allCommands(plan: Plan): ToolCommand[] {
  return [...commandsOf(comparatorsOf(plan)), ...samplePlans(plan).flatMap(evaluatorCommands)];
}

export function isPrecomputed({ mode }: Pick<DeclaredComparator, "mode">): boolean {
  return mode === "precomputed";
}
