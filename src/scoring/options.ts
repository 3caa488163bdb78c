import * as z from "zod";
import { svOptions } from "./matchers/sv/options.ts";

const rising = (edges: number[]) => edges.every((edge, index) => index === 0 || edge > edges[index - 1]!);

export const sizeBinsSchema = z.array(z.int().positive()).max(50).refine(rising, "must be in rising order");
export const fractionBinsSchema = z.array(z.number().gt(0).lt(1)).max(50).refine(rising, "must be in rising order");

export const stratumNameSchema = z
  .string()
  .regex(/^[A-Za-z0-9][\w.+-]{0,199}$/, "must be up to 200 letters, digits and `._+-`, starting with a letter or digit")
  .refine((name) => name !== "all", 'must not be "all", which is the total');

const filtersSchema = z.array(z.string().regex(/^[^\s;,]+$/, "must be one FILTER value")).min(1);

const fieldSchema = z.string().regex(/^(INFO|FORMAT)\/[\w.]+$/, "must be INFO/NAME or FORMAT/NAME");

export const MATCHER_NAMES = ["haplotype", "allele", "sv"] as const;
export type MatcherName = (typeof MATCHER_NAMES)[number];

/** A plan calls each matcher by its name and `-match`. */
export const BUILTINS = MATCHER_NAMES.map((name) => `${name}-match`);
export const matcherOf = ({ builtin }: { builtin: string }): MatcherName =>
  builtin.replace(/-match$/, "") as MatcherName;

/** How alleles are chosen, matched and binned. `score` and a plan's built-in evaluator take the same options. */
export const matchingOptions = {
  truth_sample: z.string().min(1).optional().describe("Count only the truth alleles that this sample carries."),
  truth_filters: filtersSchema
    .optional()
    .describe("A truth record counts when its FILTER holds one of these; `*` is any. The default is `PASS` and `.`."),
  query_filters: filtersSchema
    .optional()
    .describe("A call counts when its FILTER holds one of these; `*` is any. The default is `PASS` and `.`."),
  any_alt: z
    .boolean()
    .optional()
    .describe("Count every ALT whatever the genotypes, as som.py and truvari do. It cannot match haplotypes."),
  ignore_zygosity: z.boolean().optional().describe("Match haplotypes by any allele that a record carries."),
  curve_field: fieldSchema
    .optional()
    .describe("The field that ranks calls for the precision-recall curve, highest first. The default is QUAL."),
  size_bins: sizeBinsSchema
    .optional()
    .describe("The largest size of each bin. The default is 5 and 15 for indels, and 99, 299, 999 and 9999 for SVs."),
  af_field: fieldSchema
    .optional()
    .describe("The truth's allele-fraction field, such as `INFO/VAF`. Adds recall for each bin of it."),
  af_bins: fractionBinsSchema
    .optional()
    .describe("Where each allele-fraction bin after the first starts. The default is 0.05, 0.1, 0.2 and 0.5."),
  ...svOptions,
};

export type MatchingOptions = z.output<z.ZodObject<typeof matchingOptions>>;

/** What a third-party evaluator wrote. The plan declares it; nothing is guessed from a label or a file name. */
export const EVALUATOR_FORMATS = ["hap.py", "som.py", "vcfeval"] as const;
export type EvaluatorFormat = (typeof EVALUATOR_FORMATS)[number];
