import * as z from "zod";
import { countSchema, digestSchema, sha256Schema } from "../core/schemas.ts";
import { agreementSchema, rowSchema } from "./rows.ts";

export const skippedSchema = z.strictObject({
  filtered: countSchema.describe("Records whose FILTER, or whose sample's FT, does not count."),
  not_carried: countSchema.describe("Alleles that the sample's GT does not have."),
  symbolic: countSchema.describe("Symbolic alleles and breakends that the matcher cannot score."),
  no_variant: countSchema.describe("`.`, `*`, `<*>`, `<NON_REF>`, and an ALT that equals REF."),
  duplicate: countSchema.describe("Alleles that were there already, once normalised."),
  outside_regions: countSchema.describe("Variants that are not inside the regions."),
});

/** What became of one set of VCF files. */
export const readingSchema = z.strictObject({
  records: countSchema,
  skipped: skippedSchema,
  by_alleles: countSchema
    .optional()
    .describe("Records of higher ploidy, or with no GT, whose alleles alone were matched."),
  beyond_size_limits: z
    .strictObject({ too_small: countSchema, too_large: countSchema })
    .optional()
    .describe("Variants in the regions that no row has, because of the size limits of `sv-match`."),
});

const truthSchema = readingSchema.partial().extend({
  unscorable: countSchema
    .optional()
    .describe("Variants in the regions that the matcher cannot score. No row has them."),
});

export const leftOutSchema = z
  .strictObject({
    confident_bases: countSchema,
    truth_variants: countSchema.nullable(),
    truth_variants_at_most: countSchema.optional().describe("What a lockbox says in place of a small count."),
  })
  .describe("What the confident regions hold and the effective ones do not. Recall cannot see it.");

export const callsetSchema = z.strictObject({
  callset: z.string(),
  sample: z.string().nullable().optional().describe("The callset's sample column; null when the plan names none."),
  ...readingSchema.partial().shape,
  too_complex: z
    .strictObject({ regions: countSchema, fn: countSchema, fp: countSchema })
    .optional()
    .describe("Regions with too many phasings to try, and the records there that count as errors."),
  must_detect: z.strictObject({ listed: countSchema, missed: countSchema }).optional(),
});

const curveSchema = z.strictObject({
  sample: z.string().optional(),
  callset: z.string(),
  field: z.string(),
  type: rowSchema.shape.type,
  points: z
    .array(
      z.strictObject({ min: z.number(), tp: countSchema, fp: countSchema, recall: z.number(), precision: z.number() }),
    )
    .describe("The scores of the calls whose field is at least `min`, from the strictest down."),
});

/** What scores were measured against. Two sets of scores can be compared only when it is the same. */
export const basisSchema = z.strictObject({
  truth: z.array(sha256Schema),
  regions: sha256Schema,
  reference: sha256Schema,
  method: digestSchema.describe("Over the evaluator, its options and the stratifications."),
});

const methodFields = { evaluator: z.string(), genotypes_compared: z.boolean().optional() };

const sampleFields = {
  basis: basisSchema,
  must_detect: sha256Schema.optional().describe("The list that the callsets were checked for."),
  truth: truthSchema.optional(),
  left_out: leftOutSchema.optional(),
  callsets: z.array(callsetSchema),
};

const figureFields = { rows: z.array(rowSchema), curves: z.array(curveSchema).optional() };

/** Those of a plan without `samples`. */
export const singleScoresSchema = z.strictObject({
  schema: z.literal("benchlock.scores.v1"),
  ...methodFields,
  ...sampleFields,
  ...figureFields,
});

export const studyScoresSchema = z.strictObject({
  schema: z.literal("benchlock.scores.v2"),
  ...methodFields,
  samples: z.array(z.strictObject({ sample: z.string(), group: z.string().optional(), ...sampleFields })).min(1),
  ...figureFields,
  agreement: z.array(agreementSchema),
});

/** Aggregates only: nothing here names an allele. A pinned baseline is a copy of an earlier run's. */
export const scoresSchema = z.discriminatedUnion("schema", [singleScoresSchema, studyScoresSchema]);

export type Skipped = z.output<typeof skippedSchema>;
export type Reading = z.output<typeof readingSchema>;
export type SizeLimits = NonNullable<Reading["beyond_size_limits"]>;
export type LeftOut = z.output<typeof leftOutSchema>;
export type CallsetSummary = z.output<typeof callsetSchema>;
export type Curve = z.output<typeof curveSchema>;
export type Basis = z.output<typeof basisSchema>;
export type Scores = z.output<typeof scoresSchema>;
export type StudyScores = z.output<typeof studyScoresSchema>;
/** One sample's part of some scores. That of a plan without `samples` has no name. */
export type SampleScores = Omit<z.output<typeof singleScoresSchema>, "schema"> & { sample?: string; group?: string };
/** What matching gives, before a plan says what it was measured against. */
export type Scored = Pick<SampleScores, "rows" | "truth" | "left_out" | "callsets" | "curves" | "genotypes_compared">;

export function samplesOf(scores: Scores): SampleScores[] {
  if (!("samples" in scores)) return [scores];
  const { evaluator, genotypes_compared, samples, rows, curves } = scores;
  return samples.map((it) => ({
    ...{ evaluator, genotypes_compared, ...it },
    rows: rows.filter(({ sample }) => sample === it.sample),
    curves: curves?.filter(({ sample }) => sample === it.sample),
  }));
}

/** Where the matcher did not count them, every symbolic allele may be one. Undefined when the truth was not read. */
export function unscorableTruth({ truth }: Pick<Scored, "truth">): number | undefined {
  return truth?.unscorable ?? truth?.skipped?.symbolic;
}

export function differences(a: Basis, b: Basis): (keyof Basis)[] {
  return (Object.keys(a) as (keyof Basis)[]).filter((part) => String(a[part]) !== String(b[part]));
}
