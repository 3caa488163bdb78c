import * as z from "zod";
import { digestSchema } from "../../core/schemas.ts";
import { runnerSchema } from "../../wdl/source/bridge/identity.ts";
import { revisionSchema } from "../drafts/drafts.ts";

/** All that a mission's approval ever covers. */
export const ACTIONS = ["create", "update", "validate"] as const;

export const missionBudgetsSchema = z.object({
  actions: z.int(),
  failures: z.int(),
  repeats: z.int().describe("The mission stops when it has seen one failure this often."),
  wall_seconds: z.number(),
});

export const missionPlanSchema = z.object({
  schema: z.literal("benchlock.mission-plan.v1"),
  owner: z.string(),
  objective: z.string(),
  draft: revisionSchema.optional().describe("The revision that it starts from. Without one, it may create one draft."),
  content_digest: digestSchema.optional().describe("Of the folder that it makes its draft from."),
  repair: z.array(z.string()).optional().describe("The repair command's argv."),
  covers: z.array(z.enum(ACTIONS)),
  budgets: missionBudgetsSchema,
  runner: runnerSchema,
  attempt: z.int().describe("Counts the missions with these very terms, so that one approval never starts two."),
});

export type MissionPlan = z.output<typeof missionPlanSchema>;
export type Terms = Pick<MissionPlan, "objective" | "draft" | "content_digest" | "repair" | "budgets" | "runner">;
