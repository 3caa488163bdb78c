import * as z from "zod";
import { digestSchema, nameSchema } from "../../core/schemas.ts";
import { provenanceSchema } from "../../evidence/provenance.ts";
import { scoresSchema } from "../../scoring/scores.ts";
import type { ScoredRun } from "../scored-run.ts";

/** All that a history keeps of a run. Scores are aggregates, so no part of it names an allele. */
export const historyRecordSchema = z.object({
  schema: z.literal("benchlock.history.v1"),
  run_id: nameSchema,
  job: z.string().optional().describe("Tells apart the jobs of a matrix that share a plan: their artifact's name."),
  manifest_digest: digestSchema,
  plan_digest: digestSchema,
  provenance: provenanceSchema.optional(),
  strata: z.array(z.string()).describe("`all`, and those that the plan's thresholds name."),
  scores: scoresSchema,
});

export type HistoryRecord = z.output<typeof historyRecordSchema>;

export function recordOf({ evidence, plan, scores }: ScoredRun): HistoryRecord {
  const gated = (plan.value.gate?.thresholds ?? []).flatMap((it) => ("stratum" in it && it.stratum) || []);
  return {
    schema: "benchlock.history.v1",
    run_id: plan.value.run_id,
    manifest_digest: evidence.digest,
    plan_digest: plan.digest,
    provenance: evidence.manifest.provenance,
    strata: [...new Set(["all", ...gated])],
    scores,
  };
}
