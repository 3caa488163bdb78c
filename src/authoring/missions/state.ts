import * as z from "zod";
import { fail, type Problem } from "../../core/problems.ts";
import { digestSchema, problemSchema } from "../../core/schemas.ts";
import { type Owner, ownerSchema } from "../../execution/owner.ts";
import { problem } from "../codes.ts";
import { revisionSchema } from "../drafts/drafts.ts";
import { ACTIONS, missionPlanSchema } from "./plan.ts";

export const STOPS = {
  action_budget: "it used all its actions",
  test_budget: "it used all its tests",
  failure_budget: "it failed as often as it may",
  repeated_failure: "it kept failing in the same way",
  wall_time: "it ran out of time",
  cancelled: "it was cancelled",
  interrupted: "its process ended",
  infrastructure_failure: "miniwdl or the store failed",
  repair_failed: "the repair command failed",
  draft_conflict: "someone else updated its draft",
} as const;

export type Stop = keyof typeof STOPS;

export const actionSchema = z.object({
  kind: z.enum(ACTIONS),
  at: z.string(),
  outcome: z
    .enum(["unfinished", "stored", "valid", "invalid", "passed", "failed", "refused"])
    .describe("An action is charged as `unfinished` before it starts."),
  draft: revisionSchema.optional(),
  fingerprint: digestSchema.optional(),
  diagnostics: z.array(problemSchema).optional().describe("The first few."),
});

export const missionSchema = z.object({
  schema: z.enum(["benchlock.mission.v1", "benchlock.mission.v2"]),
  mission_id: z.string(),
  plan: missionPlanSchema,
  plan_digest: digestSchema,
  status: z.enum(["active", "ready_for_isolated_test", "passed_tests", "stopped"]),
  stop_reason: z.enum(Object.keys(STOPS) as Stop[]).optional(),
  started_at: z.string(),
  finished_at: z.string().optional(),
  draft: revisionSchema.optional().describe("The last revision that it started from, stored or found valid."),
  actions: z.array(actionSchema),
  evidence: z
    .object({ out: z.string(), manifest_digest: digestSchema })
    .optional()
    .describe("Of the test that passed."),
  /** The process that drives it throughout, if there is one, and the one that is in an action now. */
  driver: ownerSchema.optional(),
  actor: ownerSchema.optional(),
});

export type Mission = z.output<typeof missionSchema>;
export type Action = z.output<typeof actionSchema>;
export type Ending = Omit<Action, "kind" | "at"> & Pick<Mission, "evidence"> & { stop?: Stop };

export function deadlineOf({ started_at, plan }: Mission): number {
  return Date.parse(started_at) + plan.budgets.wall_seconds * 1000;
}

export function failuresOf({ actions }: Mission): Action[] {
  return actions.filter(({ fingerprint }) => fingerprint);
}

export function testsOf({ actions }: Mission): Action[] {
  return actions.filter(({ kind }) => kind === "test");
}

/** The first ending stands. */
export function stopped(mission: Mission, reason: Stop | undefined, now: number): Mission {
  if (!reason || mission.status !== "active") return mission;
  const finished_at = new Date(reason === "wall_time" ? deadlineOf(mission) : now).toISOString();
  return { ...mission, status: "stopped", stop_reason: reason, finished_at };
}

/** Applies the stops that come with no action: a process that is gone, and the clock. */
export function observed(mission: Mission, now: number, isDead: (owner: Owner) => boolean): Mission {
  if (mission.status !== "active") return mission;
  if ([mission.driver, mission.actor].some((it) => it && isDead(it))) return stopped(mission, "interrupted", now);
  return stopped(mission, now >= deadlineOf(mission) ? "wall_time" : undefined, now);
}

/** A mission that a process drives is that process's alone, and an agent has none but those that its grant started. */
export function requireOwn(mission: Mission, actor: Owner, byAgent: boolean): void {
  const { status, driver } = mission;
  if (status !== "active" || (driver ? driver.pid === actor.pid && driver.identity === actor.identity : !byAgent))
    return;
  const hint = "Plan a mission of your own, and have it approved.";
  fail(problem("mission_out_of_scope", "The mission was approved for another process.", { hint }));
}

/** Pays for an action that has yet to start. `draftId` is absent for a draft that is to be created. */
export function charged(
  mission: Mission,
  kind: Action["kind"],
  draftId: string | undefined,
  actor: Owner,
  now: number,
): Mission {
  if (mission.status !== "active") {
    const why = mission.stop_reason
      ? `stopped, as ${STOPS[mission.stop_reason]}`
      : `ended with a revision that ${mission.plan.tests ? "passed its tests" : "is ready for a test"}`;
    fail(
      problem("mission_ended", `The mission has ${why}.`, { hint: "More work needs a new plan and a new approval." }),
    );
  }
  if (mission.actor) fail(problem("mission_busy", "Another action of this mission is under way."));
  if (kind === "test") requireValidated(mission);
  if (draftId !== mission.draft?.draft_id) {
    const scope = mission.draft ? `only ${mission.draft.draft_id}` : "only a draft that it creates";
    fail(problem("mission_out_of_scope", `The mission covers ${scope}.`));
  }
  return {
    ...mission,
    actor,
    actions: [...mission.actions, { kind, at: new Date(now).toISOString(), outcome: "unfinished" }],
  };
}

function requireValidated({ actions }: Mission): void {
  if (actions.findLast(({ outcome }) => outcome === "stored" || outcome === "valid")?.outcome !== "valid")
    fail(problem("mission_not_ready", "The draft has not passed a validation since it last changed."));
}

/** Records how the last action ended, and what follows from that. A mission that stopped meanwhile stays stopped. */
export function settled(before: Mission, { stop, evidence, ...ending }: Ending, now: number): Mission {
  const actions = before.actions.with(-1, { ...(before.actions.at(-1) as Action), ...ending });
  const draft = ending.outcome === "stored" || ending.outcome === "valid" ? ending.draft : before.draft;
  const mission = stopped({ ...before, actions, draft, actor: undefined }, stop, now);
  const goal = before.plan.tests ? "passed" : "valid";
  if (mission.status !== "active" || ending.outcome !== goal) return stopped(mission, exhausted(mission), now);
  const status = before.plan.tests ? "passed_tests" : "ready_for_isolated_test";
  return { ...mission, status, evidence, finished_at: new Date(now).toISOString() };
}

function exhausted(mission: Mission): Stop | undefined {
  const { budgets, tests } = mission.plan;
  const failures = failuresOf(mission);
  // Counted over the whole mission, so that swinging between two mistakes is stopped too.
  const repeats = failures.filter(({ fingerprint }) => fingerprint === failures.at(-1)?.fingerprint);
  if (repeats.length >= budgets.repeats) return "repeated_failure";
  if (failures.length >= budgets.failures) return "failure_budget";
  if (tests && testsOf(mission).length >= tests.rounds) return "test_budget";
  return mission.actions.length >= budgets.actions ? "action_budget" : undefined;
}

/** Why a mission stopped, as a problem; none for one that is active or has reached its goal. */
export function stopProblems({ stop_reason }: Mission): Problem[] {
  if (!stop_reason) return [];
  const hint = "Nothing is retried, and every revision is kept. Going on needs a new plan and a new approval.";
  return [problem(`mission_${stop_reason}`, `The mission stopped, as ${STOPS[stop_reason]}.`, { hint })];
}
