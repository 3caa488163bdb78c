import * as z from "zod";
import { problem } from "../../core/codes.ts";
import { failIfAny } from "../../core/problems.ts";
import { misplacedOptions } from "../../scoring/matchers/own-options.ts";
import { svOptions } from "../../scoring/matchers/sv/options.ts";
import {
  fractionBinsSchema,
  MATCHER_NAMES,
  type MatchingOptions,
  matchingOptions,
  sizeBinsSchema,
  stratumNameSchema,
} from "../../scoring/options.ts";
import { described } from "../define.ts";
import { kebab } from "../fields.ts";
import { pathSchema } from "../options.ts";

function named<Schema extends z.ZodType>(schema: Schema, placeholder: string): Schema {
  return described(schema, placeholder, schema.description ?? "");
}

const numbers = (text: string) => text.split(",").map(Number);

/** Numbers with commas between them. */
function edges(schema: z.ZodType, { description = "" }: z.ZodType, example: string) {
  const text = z
    .string()
    .refine((it) => schema.safeParse(numbers(it)).success, `must be rising numbers, such as ${example}`);
  return described(text.optional(), "N,N", description);
}

/** How calls are chosen, matched and binned, wherever flags say so. */
export const matchingFlags = {
  match: described(
    z.enum(MATCHER_NAMES).optional(),
    "MATCHER",
    "The default is `haplotype` when both sides have genotypes, and otherwise `allele`. `sv` is for structural variants.",
  ),
  ignore_zygosity: matchingOptions.ignore_zygosity,
  any_alt: matchingOptions.any_alt,
  sample: described(
    z.string().min(1).optional(),
    "NAME",
    "Count only the alleles that this sample carries: in the calls, and in a truth that has it too.",
  ),
  truth_sample: named(matchingOptions.truth_sample, "NAME"),
  truth_filters: named(matchingOptions.truth_filters, "FILTER"),
  query_filters: named(matchingOptions.query_filters, "FILTER"),
  size_bins: edges(sizeBinsSchema, matchingOptions.size_bins, "5,15"),
  af_field: named(matchingOptions.af_field, "FIELD"),
  af_bins: edges(fractionBinsSchema, matchingOptions.af_bins, "0.05,0.1"),
  curve_field: named(matchingOptions.curve_field, "FIELD"),
  ...svOptions,
  stratum: described(
    z.record(stratumNameSchema, pathSchema).default({}),
    "NAME=BED",
    "Adds rows for the alleles in these regions.",
  ),
};

export function optionsOf(flags: z.output<z.ZodObject<typeof matchingFlags>>): MatchingOptions {
  const { match, size_bins, af_bins, af_field } = flags;
  failIfAny([
    ...misplacedOptions(match, flags).map(({ option, takers }) =>
      problem("usage", `--${kebab(option)} goes only with ${takers.map((it) => `--match ${it}`).join(" or ")}.`),
    ),
    ...(af_bins && !af_field ? [problem("usage", "Allele-fraction bins need the truth's field.")] : []),
  ]);
  return z
    .object(matchingOptions)
    .parse({ ...flags, size_bins: size_bins && numbers(size_bins), af_bins: af_bins && numbers(af_bins) });
}
