import type { ToolCommand } from "../plan/commands.ts";
import { evaluatorCommands } from "../plan/commands.ts";
import type { DeclaredComparator, Plan } from "../plan/schema.ts";
import type { Comparator } from "./comparator.ts";
import { precomputedComparator } from "./precomputed.ts";
import { toolComparator } from "./tool.ts";

export function comparatorOf(plan: Plan, declared: DeclaredComparator, index: number): Comparator {
  const at = ["comparators", index];
  switch (declared.mode) {
    case "execute":
      return toolComparator(plan, declared, at);
    case "precomputed":
      return precomputedComparator(plan, declared, at);
  }
}

export function comparatorsOf(plan: Plan): Comparator[] {
  return plan.comparators.map((declared, index) => comparatorOf(plan, declared, index));
}

export function commandsOf(comparators: readonly Comparator[]): ToolCommand[] {
  return comparators.flatMap(({ commands }) => commands);
}

/** The callers' commands, and then the evaluator's. */
export function allCommands(plan: Plan): ToolCommand[] {
  return [...commandsOf(comparatorsOf(plan)), ...evaluatorCommands(plan)];
}

export function isPrecomputed({ mode }: Pick<DeclaredComparator, "mode">): boolean {
  return mode === "precomputed";
}
