import type { JsonPath } from "../../../core/json.ts";
import type { Comparator } from "../../comparators/comparator.ts";
import { OWN_SCHEMA, type Plan, SPECIFICATION_SCHEMA } from "../schema.ts";
import { type Finding, missingField } from "./finding.ts";

const HINT = `Under the specification's schema name it has no default. State it, or write "schema": "${OWN_SCHEMA}".`;

/** A plan that bears the specification's name states all that the specification asks for. */
export function specificationFindings(plan: Plan, comparators: readonly Comparator[]): Finding[] {
  if (plan.schema !== SPECIFICATION_SCHEMA) return [];
  return [
    ...missing(plan, [], ["assembly", "analysis_policy"]),
    ...missing(plan.bindings, ["bindings"], ["callable_bed", "effective_bed"]),
    ...comparators.flatMap(({ declared, at, origin, commands }) => [
      ...missing(declared, at, ["declared_engine"]),
      ...missing(declared, at, origin === "file" ? ["producer"] : commands.length > 0 ? ["analysis_inputs"] : []),
    ]),
  ];
}

function missing(holder: object, at: JsonPath, fields: readonly string[]): Finding[] {
  return fields.filter((field) => !Object.hasOwn(holder, field)).map((field) => missingField([...at, field], HINT, at));
}
