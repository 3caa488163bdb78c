import * as z from "zod";
import { digestSchema, FILLED_BY_PIN, mistakes } from "../../core/schemas.ts";
import { isUrl } from "../../wdl/source/urls.ts";
import { pinnedFileSchema, slotSchema } from "./tool-schema.ts";

const pinnedWdlSchema = pinnedFileSchema.extend({
  imports: z
    .array(pinnedFileSchema.omit({ root: true }))
    .optional()
    .describe("Every file that it imports, under the same root. `pin` lists them."),
});

const pinnedBundleSchema = z.strictObject({
  bundle: z.string().min(1).describe("`id@version`, or a folder relative to the plan."),
  digest: digestSchema.describe("The bundle's digest.").register(mistakes, FILLED_BY_PIN),
});

const outputName = z.string().min(1);

export const workflowSchema = z.strictObject({
  source: z
    .union([pinnedWdlSchema, pinnedBundleSchema, slotSchema])
    .describe("A pinned WDL file, a bundle, or a slot that is filled with either."),
  inputs: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("WDL inputs. A file is `${input:ID}` or `${binding:ROLE}`; with an ending such as `.bai`, its sidecar."),
  files: z
    .record(z.string().refine(isUrl, "must be a URL"), z.string())
    .optional()
    .describe("The input that stands for each URL that the WDL names. `pin` takes them from benchlock.json."),
  callset: z
    .union([outputName, z.array(outputName).min(1)])
    .describe("The workflow's outputs that form the callset, each a `File` or an `Array[File]`."),
  copy_inputs: z.boolean().optional().describe("Give each task writable copies of its inputs."),
});

export type WorkflowFields = z.output<typeof workflowSchema>;
