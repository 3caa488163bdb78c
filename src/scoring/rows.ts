import * as z from "zod";
import { countSchema } from "../core/schemas.ts";
import { POOL, type RECORD_TYPES, VARIANT_TYPES } from "./bins.ts";

export type RecordType = (typeof RECORD_TYPES)[number];
export type VariantType = (typeof VARIANT_TYPES)[number];

const ratioSchema = z.number().min(0).max(1).nullable();

/** One callset's accuracy for one type of variant in one stratum. An undefined ratio is null. */
export const rowSchema = z.strictObject({
  sample: z.string().optional().describe("In a plan with samples: a sample's id, or `all` for their sum."),
  callset: z.string(),
  type: z.enum(VARIANT_TYPES),
  stratum: z
    .string()
    .describe("`all`, a bin such as `size:1-5`, `svtype:DEL` or `af:0.1-0.2`, or a stratification's name."),
  tp: countSchema,
  fp: countSchema.nullable().describe("Null in allele-fraction bins, which only truth variants have."),
  fn: countSchema,
  query_tp: countSchema.optional().describe("True calls, where an evaluator counts them apart from truth variants."),
  fp_genotype: countSchema.optional().describe("The false calls whose allele is right."),
  recall: ratioSchema,
  precision: ratioSchema,
  f1: ratioSchema,
  recall_low: ratioSchema,
  recall_high: ratioSchema,
  precision_low: ratioSchema,
  precision_high: ratioSchema,
});

/** How far two replicates have the same calls, inside the regions that they share. */
export const agreementSchema = z.strictObject({
  group: z.string(),
  samples: z.tuple([z.string(), z.string()]),
  ...rowSchema.pick({ callset: true, type: true }).shape,
  genotypes_compared: z.boolean(),
  shared: countSchema,
  other_genotype: countSchema.describe("Alleles that both have, with different genotypes."),
  only_first: countSchema,
  only_second: countSchema,
  agreement: ratioSchema.describe("`shared`, as a share of all four counts."),
  agreement_low: ratioSchema,
  agreement_high: ratioSchema,
});

export type Agreement = z.output<typeof agreementSchema>;
export type Row = z.output<typeof rowSchema>;
export type CallsetKey = Pick<Row, "sample" | "callset">;
export type RowKey = CallsetKey & Pick<Row, "type" | "stratum">;
/** What an evaluator counts. Every ratio follows from it. */
export type Counts = Pick<Row, "type" | "stratum" | "tp" | "fp" | "fn" | "query_tp" | "fp_genotype">;

/** A study has tens of thousands of rows, and each check looks for one. */
const indexes = new WeakMap<readonly Row[], Map<string, Row[]>>();

export function findRow(rows: readonly Row[], { sample, callset, type, stratum }: RowKey): Row | undefined {
  if (!indexes.has(rows)) {
    const index = new Map<string, Row[]>();
    for (const row of rows) if (!index.get(row.stratum)?.push(row)) index.set(row.stratum, [row]);
    indexes.set(rows, index);
  }
  const alike = indexes.get(rows)?.get(stratum);
  return alike?.find((row) => row.sample === sample && row.callset === callset && row.type === type);
}

export function describeCallset({ sample, callset }: CallsetKey): string {
  return sample === undefined ? callset : `${callset} in ${sample === POOL ? "all samples" : sample}`;
}

/** Four decimals, or as many more as it takes not to look like the limit that it misses. */
export function formatRatio(value: number | null, limit = 1): string {
  if (value === null) return "n/a";
  let digits = 4;
  while (digits < 12 && value !== limit && Number(value.toFixed(digits)) === limit) digits++;
  return value.toFixed(digits);
}
