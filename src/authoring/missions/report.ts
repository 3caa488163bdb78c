import * as z from "zod";
import { deadlineOf, failuresOf, type Mission, missionSchema, testsOf } from "./state.ts";

const amounts = z.object({ actions: z.int(), failures: z.int(), tests: z.int().optional(), wall_seconds: z.number() });

export const missionReportSchema = missionSchema.omit({ schema: true, driver: true, actor: true }).extend({
  success: z.boolean().describe("True only once a test has passed. A validation cannot show that a workflow works."),
  used: amounts,
  remaining: amounts,
});

export const standingSchema = missionReportSchema.pick({
  mission_id: true,
  status: true,
  stop_reason: true,
  success: true,
  remaining: true,
});

export type MissionReport = z.output<typeof missionReportSchema>;

export function missionReport(mission: Mission, now = Date.now()): MissionReport {
  const { schema, driver, actor, ...shown } = mission;
  const { budgets, tests } = mission.plan;
  const end = mission.finished_at ? Date.parse(mission.finished_at) : now;
  const used = {
    actions: mission.actions.length,
    failures: failuresOf(mission).length,
    tests: tests && testsOf(mission).length,
    wall_seconds: (end - Date.parse(mission.started_at)) / 1000,
  };
  const remaining = {
    actions: budgets.actions - used.actions,
    failures: budgets.failures - used.failures,
    tests: tests && tests.rounds - testsOf(mission).length,
    wall_seconds: Math.max(0, deadlineOf(mission) - end) / 1000,
  };
  return { ...shown, success: mission.status === "passed_tests", used, remaining };
}

/** Where a mission stands, for the answer to each of its actions. */
export function standingOf(mission: Mission): z.output<typeof standingSchema> {
  return standingSchema.parse(missionReport(mission));
}
