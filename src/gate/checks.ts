import * as z from "zod";
import type { Problem } from "../core/problems.ts";
import { findingsSchema } from "./variant-changes.ts";

export const checkSchema = z.object({
  sample: z.string().optional().describe("A sample's id, or `all` for the pool."),
  group: z.string().optional(),
  callset: z.string().optional(),
  name: z.string(),
  metric: z.string().optional(),
  type: z.string().optional(),
  stratum: z.string().optional(),
  requirement: z.string(),
  observed: z.string(),
  value: z.number().nullable().optional(),
  limit: z.number().optional().describe("The last value that passes. For a drop, it follows from the baseline's."),
  passed: z.boolean(),
  variants: findingsSchema.optional().describe("Those of its type and stratum that count against a failed check."),
  cause: z.object({ code: z.string(), message: z.string(), hint: z.string().optional() }).optional(),
});

export type Check = z.output<typeof checkSchema>;
type Subject = Omit<Check, "passed" | "cause">;

export function check(subject: Subject, cause?: Problem | false): Check {
  if (!cause) return { ...subject, passed: true };
  return { ...subject, passed: false, cause: { code: cause.code, message: cause.message, hint: cause.hint } };
}

export function problemsOfChecks(checks: readonly Check[]): Problem[] {
  const causes = new Map(checks.flatMap(({ cause }) => (cause ? [[cause.message, cause] as const] : [])));
  return [...causes.values()].map((cause) => ({ ...cause, kind: "check" }));
}
