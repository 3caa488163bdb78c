import * as z from "zod";
import { confinedPathSchema, digestSchema, nameSchema, sha256Schema } from "../../core/schemas.ts";
import { budgetsSchema, urlPinsSchema } from "../../wdl/settings.ts";
import { runnerSchema } from "../../wdl/source/bridge/identity.ts";

/** What a workflow comparator is made of. Its callset's record lists its tasks. */
export const workflowRecordSchema = z.object({
  id: nameSchema.describe("The comparator's."),
  sample_id: nameSchema.optional(),
  name: z.string(),
  wdl_version: z.string(),
  slot: z.string().optional(),
  bundle: z.object({ name: z.string(), digest: digestSchema }).optional(),
  source_digest: digestSchema.describe("Over the WDL and its imports, as a fixture test has it."),
  sources: z.array(
    z.object({
      name: z.string().describe("Its URL, or its path from the entry's folder."),
      sha256: sha256Schema,
      copy: confinedPathSchema.describe("The text that ran, in the evidence."),
    }),
  ),
  urls: urlPinsSchema,
  images: z.record(z.string(), z.string()).describe("From the image that a task names to the one that runs."),
  default_image: z.string().nullable(),
  budgets: budgetsSchema,
  runner: runnerSchema,
});

export type WorkflowRecord = z.output<typeof workflowRecordSchema>;
