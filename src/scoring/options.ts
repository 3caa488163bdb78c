import * as z from "zod";
import { nameSchema } from "../core/schemas.ts";

const rising = (edges: number[]) => edges.every((edge, index) => index === 0 || edge > edges[index - 1]!);

export const sizeBinsSchema = z.array(z.int().positive()).max(50).refine(rising, "must be in rising order");
export const fractionBinsSchema = z.array(z.number().gt(0).lt(1)).max(50).refine(rising, "must be in rising order");

export const stratumNameSchema = nameSchema.refine((name) => name !== "all", 'must not be "all", which is the total');

const filtersSchema = z.array(z.string().regex(/^[^\s;,]+$/, "must be one FILTER value")).min(1);

/** How alleles are chosen and binned. `score` and a plan's built-in evaluator take the same options. */
export const matchingOptions = {
  truth_sample: z.string().min(1).optional().describe("Count only the truth alleles that this sample carries."),
  truth_filters: filtersSchema
    .optional()
    .describe("A truth record counts when its FILTER holds one of these; `*` is any. The default is `PASS` and `.`."),
  query_filters: filtersSchema
    .optional()
    .describe("A call counts when its FILTER holds one of these; `*` is any. The default is `PASS` and `.`."),
  size_bins: sizeBinsSchema.optional().describe("The largest indel of each size bin. The default is 5 and 15."),
  af_field: z
    .string()
    .regex(/^(INFO|FORMAT)\/[\w.]+$/, "must be INFO/NAME or FORMAT/NAME")
    .optional()
    .describe("The truth's allele-fraction field, such as `INFO/VAF`. Adds recall for each bin of it."),
  af_bins: fractionBinsSchema
    .optional()
    .describe("Where each allele-fraction bin after the first starts. The default is 0.05, 0.1, 0.2 and 0.5."),
};

export type MatchingOptions = z.output<z.ZodObject<typeof matchingOptions>>;

/** What a third-party evaluator wrote. The plan declares it; nothing is guessed from a label or a file name. */
export const EVALUATOR_FORMATS = ["hap.py", "som.py", "vcfeval"] as const;
export type EvaluatorFormat = (typeof EVALUATOR_FORMATS)[number];
