import * as z from "zod";
import { nameSchema } from "../../core/schemas.ts";
import { BUILTINS, EVALUATOR_FORMATS, matchingOptions, stratumNameSchema } from "../../scoring/options.ts";
import { gateThresholdSchema, leftOutBoundSchema } from "../../scoring/thresholds.ts";

export const builtinFields = {
  // Not a literal: its absence must count as a wrong type, so that no rule takes the evaluation for a tool's.
  builtin: z
    .string()
    .refine((name) => BUILTINS.includes(name), `must be one of ${BUILTINS.map((name) => `"${name}"`).join(", ")}`)
    .meta({ enum: BUILTINS, description: "The matcher that scores the callsets, with no third-party tool." }),
  ...matchingOptions,
  strata: z.record(stratumNameSchema, nameSchema).optional().describe("Each stratification's name and its BED input."),
  strata_table: nameSchema.optional().describe("An input that lists stratifications: a name and a BED on each line."),
};

export const declaredScoresSchema = z
  .strictObject({
    format: z.enum(EVALUATOR_FORMATS),
    output: nameSchema.describe("The output role that holds the table."),
  })
  .describe("Where the evaluator's figures are. Without it, the run has no scores.");

export const gateSchema = z
  .strictObject({
    thresholds: z.array(gateThresholdSchema),
    must_detect: nameSchema.optional().describe("A VCF input. Every callset must have each of its variants."),
    baseline: nameSchema.optional().describe("An input that is an earlier run's `scores.json`, for `max_drop`."),
    max_left_out: leftOutBoundSchema.optional(),
    unscorable_truth: z
      .literal("leave_out")
      .optional()
      .describe(
        "Lets a threshold on `all` or `sv` pass although the truth has variants that cannot be scored, such as `<CNV>`.",
      ),
  })
  .describe("What `benchlock gate` holds the scores to. The plan's digest covers it.");
