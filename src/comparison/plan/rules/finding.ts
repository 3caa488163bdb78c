import { problem as coreProblem } from "../../../core/codes.ts";
import { formatPath, type JsonPath } from "../../../core/json.ts";
import type { Problem } from "../../../core/problems.ts";
import { own, quote, some } from "../../../core/text.ts";
import { problem } from "../../codes.ts";
import type { ToolCommand } from "../commands.ts";
import type { Plan } from "../schema.ts";

export type Code = keyof typeof problem.catalog;

/** A broken rule, and the value in the plan that breaks it. */
export type Finding = readonly [at: JsonPath, problem: Problem];

export function finding(at: JsonPath, code: Code, message: string, hint?: string): Finding {
  return [at, problem(code, message, hint ? { hint } : {})];
}

/** A field that the schema cannot ask for. It is reported `at` itself, or at what should hold it. */
export function missingField(field: JsonPath, hint?: string, at = field): Finding {
  return [at, coreProblem("missing_field", `${formatPath(field)} is missing.`, hint ? { hint } : {})];
}

/** Tells one file from another: by its bytes or, until it is pinned, by its input's name. */
export function identityOf(plan: Plan, id: string, pin = own(plan.inputs, id)?.sha256): string {
  return /^[0-9a-f]{64}$/.exec(pin ?? "")?.[0] ?? id;
}

export function inputFindings(plan: Plan, ids: readonly string[], at: JsonPath): Finding[] {
  const hint = `\`inputs\` has ${some(Object.keys(plan.inputs), 10) || "nothing"}.`;
  return ids
    .filter((id) => !own(plan.inputs, id))
    .map((id) =>
      finding(at, "plan_input_unknown", `${formatPath(at)} names ${quote(id)}, which is not an input.`, hint),
    );
}

export function roleFindings({ fields }: ToolCommand, role: string, at: JsonPath): Finding[] {
  if (own(fields.outputs, role)) return [];
  const hint = `Add it to \`outputs\`, which has ${some(Object.keys(fields.outputs)) || "nothing"}.`;
  return [finding(at, "output_role_unknown", `No output has the role ${quote(role)}.`, hint)];
}
