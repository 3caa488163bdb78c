import * as z from "zod";
import { countSchema } from "../core/schemas.ts";
import { VARIANT_TYPES } from "./bins.ts";

const fractionSchema = z.number().min(0).max(1, "must be a fraction from 0 to 1, such as 0.99");

export const thresholdSchema = z
  .strictObject({
    type: z.enum(VARIANT_TYPES),
    metric: z.enum(["recall", "precision", "f1"]),
    min: fractionSchema.optional().describe("The lowest value that passes."),
    max_drop: fractionSchema.optional().describe("The largest allowed fall from the baseline's value."),
    callset: z.string().min(1).optional().describe("A comparator's id. Without it, every callset is held to this."),
    stratum: z.string().min(1).optional().describe("A bin or a stratification's name. The default is `all`."),
    bound: z
      .enum(["point", "lower"])
      .optional()
      .describe("Judge the point estimate, which is the default, or the lower end of its 95% interval."),
  })
  .refine(({ min, max_drop }) => min !== undefined || max_drop !== undefined, "must have `min`, `max_drop` or both")
  .refine(({ metric, bound }) => metric !== "f1" || bound !== "lower", "cannot bound F1, which has no interval");

const { type, callset, bound } = thresholdSchema.shape;
const sample = z
  .string()
  .min(1)
  .optional()
  .describe("A sample's id, or `all` for the pool. Without it, every sample and the pool are held to this.");

const agreementThresholdSchema = z.strictObject({
  ...{ type, metric: z.literal("agreement"), min: fractionSchema, callset, bound },
  group: z.string().min(1).optional().describe("Without it, the replicates of every group are held to this."),
});

const detectionThresholdSchema = z.strictObject({
  ...{ type, metric: z.literal("detection_limit"), callset, sample },
  max: fractionSchema.describe("The highest allele fraction that may be the limit of detection."),
});

export const gateThresholdSchema = z.discriminatedUnion("metric", [
  thresholdSchema.safeExtend({ sample }),
  agreementThresholdSchema,
  detectionThresholdSchema,
]);

export const LEFT_OUT_MEASURES = ["confident_bases", "truth_variants"] as const;

export const leftOutBoundSchema = z
  .strictObject({ confident_bases: countSchema.optional(), truth_variants: countSchema.optional() })
  .refine((bound) => Object.keys(bound).length > 0, "must have `confident_bases`, `truth_variants` or both")
  .describe("The most that the callable and target regions may leave out of the confident ones.");

export type Threshold = z.output<typeof thresholdSchema>;
export type AgreementThreshold = z.output<typeof agreementThresholdSchema>;
export type DetectionThreshold = z.output<typeof detectionThresholdSchema>;
export type GateThreshold = z.output<typeof gateThresholdSchema>;
/** Any threshold, with the fields that its metric lacks left undefined. */
export type ThresholdFields = Omit<Threshold, "metric"> &
  Pick<GateThreshold, "metric"> & { sample?: string; group?: string; max?: number };
export type LeftOutBound = z.output<typeof leftOutBoundSchema>;
