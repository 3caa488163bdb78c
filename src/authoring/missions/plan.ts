import * as z from "zod";
import { digestSchema } from "../../core/schemas.ts";
import { urlPinsSchema } from "../../wdl/settings.ts";
import { runnerSchema } from "../../wdl/source/bridge/identity.ts";
import { revisionSchema } from "../drafts/drafts.ts";

/** All that a mission's approval ever covers. */
export const ACTIONS = ["create", "update", "validate", "test"] as const;

export const missionBudgetsSchema = z.object({
  actions: z.int(),
  failures: z.int(),
  repeats: z.int().describe("The mission stops when it has seen one failure this often."),
  wall_seconds: z.number(),
});

/** All that a test depends on, apart from the draft. */
const testTermsSchema = z.object({
  rounds: z.int().describe("The most tests."),
  fixtures: z.array(
    z.object({
      id: z.string(),
      cases: z.int(),
      assertions: z.int(),
      digest: digestSchema.describe("Over its cases' inputs, assertions, budgets and the hashes of their files."),
    }),
  ),
  images: z.record(z.string(), z.string()).describe("From each image that a task may name to the one that runs."),
  default_image: z.string().optional(),
  urls: urlPinsSchema,
  sandbox: z.object({ isolation: z.string(), executor: z.string(), profile: z.string() }),
});

export const missionPlanSchema = z.object({
  schema: z.enum(["benchlock.mission-plan.v1", "benchlock.mission-plan.v2"]).describe("Version 2 has `tests`."),
  owner: z.string(),
  objective: z.string(),
  draft: revisionSchema.optional().describe("The revision that it starts from. Without one, it may create one draft."),
  content_digest: digestSchema.optional().describe("Of the folder that it makes its draft from."),
  repair: z.array(z.string()).optional().describe("The repair command's argv."),
  covers: z.array(z.enum(ACTIONS)),
  budgets: missionBudgetsSchema,
  tests: testTermsSchema.optional().describe("With these, the mission goes on until a test passes."),
  runner: runnerSchema,
  attempt: z.int().describe("Counts the missions with these very terms, so that one approval never starts two."),
});

export type MissionPlan = z.output<typeof missionPlanSchema>;
export type Terms = Omit<MissionPlan, "schema" | "owner" | "covers" | "attempt">;
export type TestTerms = z.output<typeof testTermsSchema>;
