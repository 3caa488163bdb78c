import type { ResolvedPlan } from "../../comparison/plan/resolve.ts";
import type { Problem } from "../../core/problems.ts";
import { SEALED_EVALUATION } from "../layout.ts";

/** In a lockbox no tool output is relayed, even where the plan calls its data public. */
export function asRestricted(plan: ResolvedPlan): ResolvedPlan {
  return { ...plan, data: "restricted" };
}

/** A good callset is nearly the truth, so not even a laptop shows a caller's output. */
export function withoutExcerpts(problems: readonly Problem[]): Problem[] {
  return problems.map(({ excerpt, ...shown }) => shown);
}

/**
 * All that is told of a failure once the truth is open: the first problem's code. A message, a line number, an exit
 * code, a file name or the number of problems could each spell out a site.
 */
export function codeOnly([first]: readonly Problem[]): Problem[] {
  if (!first) return [];
  const { kind, code } = first;
  if (kind === "cancelled")
    return [
      {
        kind,
        code,
        message: "Cancelled after the truth was opened. The opening counts.",
        hint: "Evaluate the same variants again: that spends no other.",
      },
    ];
  const message = "The evaluation failed after the truth was opened, so the details are sealed. The opening counts.";
  const hint = `A recipient can read them: age -d -i KEY ${SEALED_EVALUATION} | tar -x, then see problems.json.`;
  return [{ kind: "check", code, message, hint }];
}
