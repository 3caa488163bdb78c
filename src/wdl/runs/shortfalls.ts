import * as z from "zod";
import type { Resources } from "../../isolation/spec.ts";
import { GRANTED, grant } from "../engine/runtime.ts";
import type { Budgets } from "../settings.ts";
import type { TaskRequests } from "../source/describe.ts";

export const shortfallSchema = z.object({
  task: z.string(),
  resource: z.enum(GRANTED),
  asked: z.number(),
  given: z.number(),
  limit: z.enum(["budget", "machine", "benchlock"]).describe("What holds it down."),
});

export type Shortfall = z.output<typeof shortfallSchema>;

/** Where a task would get less than it asks for. Without a `machine`, only the budgets are held against it. */
export function shortfallsOf(
  requests: readonly TaskRequests[],
  budgets: Budgets,
  machine: Resources = budgets,
): Shortfall[] {
  return requests.flatMap((request) => {
    const granted = grant(request, budgets, machine);
    return GRANTED.flatMap((resource): Shortfall[] => {
      const [asked, given] = [granted.clamped[resource], granted[resource]];
      const limit = resource === "retries" ? "benchlock" : given < budgets[resource] ? "machine" : "budget";
      return asked ? [{ task: request.task, resource, asked, given, limit }] : [];
    });
  });
}
