import * as z from "zod";
import { countSchema, digestSchema, problemSchema } from "../../core/schemas.ts";
import { isolationSchema } from "../../isolation/spec.ts";
import { runnerSchema } from "../bridge/identity.ts";
import { artifactSchema, taskRecordSchema } from "../engine/records.ts";
import { assertionSchema } from "../fixtures/schema.ts";
import { budgetsSchema } from "../settings.ts";

const plannedCaseSchema = z.object({
  name: z.string(),
  id: z.string(),
  version: z.string(),
  fixture_digest: digestSchema.describe("Over the fixture as written: its inputs, pins and assertions."),
  source_digest: digestSchema.describe("Over the WDL and its imports."),
  bundle: z.object({ name: z.string(), digest: digestSchema }).nullable(),
  target: z.object({ kind: z.enum(["workflow", "task"]), name: z.string() }),
  quant_check: z.boolean(),
  images: z.record(z.string(), z.string()).describe("From the image that a task names to the one that runs."),
  default_image: z.string().nullable(),
  budgets: budgetsSchema,
  expects_failure: z.boolean(),
  unnamed_indexes: z.array(z.string()).optional().describe("Tasks see them, though no input names them."),
});

/** What is approved. It holds no path and no machine fact. */
export const testPlanSchema = z.object({
  schema: z.literal("benchlock.wdl-test-plan.v1"),
  benchlock_version: z.string(),
  runner: runnerSchema,
  policy: z.object({
    sandboxed: z.boolean(),
    profile: z.enum(["standard", "strict"]),
    host_tools: z.boolean().describe("Whether a task without an image may run on the host's system folders."),
  }),
  cases: z.array(plannedCaseSchema),
  draft: z
    .object({ mission_id: z.string(), draft_id: z.string(), revision: z.int(), content_digest: digestSchema })
    .optional()
    .describe("The revision that stands in for the fixtures' own sources."),
});

const verdictSchema = z.object({
  assertion: assertionSchema,
  passed: z.boolean(),
  observed: z.unknown().describe("In the fields of the assertion, or a text that says what was found in their place."),
});

export const caseRecordSchema = plannedCaseSchema.extend({
  status: z.enum(["passed", "failed", "updated", "cancelled"]).describe("An updated case was recorded, not tested."),
  seconds: z.number(),
  outputs: z.record(z.string(), z.unknown()),
  artifacts: z.array(artifactSchema),
  tasks: z.array(taskRecordSchema),
  assertions: z.array(verdictSchema),
  problems: z.array(problemSchema),
});

/** The fields of a `wdl-test` manifest, beside the envelope's. */
export const suiteSchema = z.object({
  status: z.enum(["PASSED", "FAILED", "UPDATED", "CANCELLED"]),
  passed: countSchema,
  failed: countSchema,
  os_sandbox_established: z.boolean(),
  runner: runnerSchema,
  isolation: isolationSchema.nullable(),
  cases: z.array(caseRecordSchema),
});

export type PlannedCase = z.output<typeof plannedCaseSchema>;
export type TestPlan = z.output<typeof testPlanSchema>;
export type Verdict = z.output<typeof verdictSchema>;
export type CaseRecord = z.output<typeof caseRecordSchema>;
export type Suite = z.output<typeof suiteSchema>;
