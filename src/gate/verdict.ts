import * as z from "zod";
import { digestSchema, sha256Schema } from "../core/schemas.ts";
import { provenanceSchema } from "../evidence/provenance.ts";
import { type Scores, singleScoresSchema, studyScoresSchema } from "../scoring/scores.ts";
import { detectionLimitSchema, detectionLimits } from "../scoring/statistics/detection-limit.ts";
import { gateThresholdSchema } from "../scoring/thresholds.ts";
import { checkSchema } from "./checks.ts";
import { runRecordSchema } from "./run-record.ts";
import { changesSchema } from "./variant-changes.ts";

/** A document of its own, outside the evidence that it names. */
export const verdictSchema = z.object({
  schema: z
    .enum(["benchlock.verdict.v1", "benchlock.verdict.v2"])
    .describe("That of a plan with samples is v2. It has `left_out`, `truth` and `callsets` under each of `samples`."),
  verdict: z.enum(["PASS", "FAIL"]),
  left_out: singleScoresSchema.shape.left_out,
  run_id: z.string(),
  manifest_digest: digestSchema,
  plan_digest: digestSchema,
  policy_digest: digestSchema.describe("Of the plan whose gate was applied."),
  baseline_manifest_digest: digestSchema.optional(),
  baseline_sha256: sha256Schema.optional().describe("Of the pinned baseline."),
  baseline_provenance: provenanceSchema.optional(),
  baseline_file: z.string().optional().describe("The pinned baseline's file name."),
  run: runRecordSchema,
  whole: z.boolean(),
  naming: z
    .enum(["public", "patient", "withheld"])
    .describe("Whether variants are named: as public data, as patient data on request, or not at all."),
  thresholds: z.array(gateThresholdSchema),
  checks: z.array(checkSchema),
  notes: z.array(z.string()).optional().describe("What a workflow adds about the policy and the baseline."),
  changes: z.array(changesSchema),
  ...singleScoresSchema.pick({ evaluator: true, genotypes_compared: true, curves: true, truth: true, rows: true })
    .shape,
  callsets: singleScoresSchema.shape.callsets.optional(),
  ...studyScoresSchema.pick({ samples: true, agreement: true }).partial().shape,
  detection_limits: z.array(detectionLimitSchema).optional().describe("Where recall is counted by allele fraction."),
});

export type Verdict = z.output<typeof verdictSchema>;

/** What a verdict repeats of the scores, and what follows from them. */
export function figuresOf(scores: Scores): Pick<Verdict, "schema" | "evaluator" | "rows"> & Partial<Verdict> {
  const { evaluator, genotypes_compared, rows, curves } = scores;
  const limits = detectionLimits(rows);
  return {
    ...{ evaluator, genotypes_compared },
    ...("samples" in scores
      ? { schema: "benchlock.verdict.v2", samples: scores.samples, agreement: scores.agreement }
      : { schema: "benchlock.verdict.v1", left_out: scores.left_out, truth: scores.truth, callsets: scores.callsets }),
    ...{ rows, curves, detection_limits: limits.length > 0 ? limits : undefined },
  };
}
