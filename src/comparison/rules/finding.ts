import type { JsonPath } from "../../core/json.ts";
import type { Problem } from "../../core/problems.ts";

/** A broken rule, and the value in the plan that breaks it. */
export type Finding = readonly [at: JsonPath, problem: Problem];
