import * as z from "zod";
import { confinedPathSchema, countSchema, nameSchema, sha256Schema } from "../../core/schemas.ts";
import { placementSchema } from "../../isolation/spec.ts";
import { taskRecordSchema } from "../../wdl/engine/records.ts";
import { workflowRecordSchema } from "../workflows/record.ts";

const outputSchema = z.object({ role: z.string(), path: confinedPathSchema, sha256: sha256Schema, size: countSchema });

const stepSchema = z.object({
  image: z.string().optional(),
  executable_sha256: sha256Schema.optional().describe("Absent for a program inside an image."),
  exit_code: z.int().nullable(),
  seconds: z.number(),
  ...placementSchema.shape,
  log: confinedPathSchema,
  reused: z.literal(true).optional().describe("It did not run again. Its figures are those of the run that did."),
});

export const commandRecordSchema = z.object({
  id: nameSchema,
  sample_id: nameSchema.optional().describe("In a plan with samples, the one that it ran for."),
  steps: z.array(stepSchema),
  outputs: z.array(outputSchema),
});

/** All that evaluation needs to know of a comparator. It is plain data, so the two phases can run on different machines. */
export const callsetRecordSchema = z.object({
  ...commandRecordSchema.shape,
  declared_engine: z.string(),
  mode: z.enum(["execute", "precomputed", "workflow"]),
  sample: z.string().optional().describe("The callset's sample column."),
  inputs: z.array(nameSchema).describe("The plan's inputs that form the callset."),
  files: z.array(confinedPathSchema).describe("The outputs that form the callset."),
  tasks: z.array(taskRecordSchema).optional().describe("A workflow has these in place of `steps`."),
});

export const toolRecordSchema = z.object({
  at: z.string().describe("Its place in the plan."),
  image: z.string().optional(),
  executable_sha256: sha256Schema.optional(),
  slot: z.string().optional(),
  version: z.string(),
  log: confinedPathSchema,
});

export const regionsRecordSchema = z.object({
  confident_bases: countSchema,
  effective_bases: countSchema,
  effective_intervals: countSchema,
});

/** What a run has established so far. A failed run's manifest shows how far it got. */
export const journalSchema = z.object({
  inputs: z.array(z.object({ id: nameSchema, sha256: sha256Schema, size: countSchema })),
  regions: regionsRecordSchema.nullable().describe("Set once the effective BED is proven to be the intersection."),
  samples: z
    .array(z.object({ id: nameSchema, regions: regionsRecordSchema }))
    .optional()
    .describe("In a plan with samples, this takes the place of `regions`."),
  tools: z.array(toolRecordSchema),
  workflows: z.array(workflowRecordSchema).optional(),
  callsets: z.array(callsetRecordSchema),
  evaluations: z.array(commandRecordSchema),
});

export type OutputRecord = z.output<typeof outputSchema>;
export type RegionsRecord = z.output<typeof regionsRecordSchema>;
export type CommandRecord = z.output<typeof commandRecordSchema>;
export type CallsetRecord = z.output<typeof callsetRecordSchema>;
export type Journal = z.output<typeof journalSchema>;

export function emptyJournal(): Journal {
  return { inputs: [], regions: null, tools: [], callsets: [], evaluations: [] };
}
