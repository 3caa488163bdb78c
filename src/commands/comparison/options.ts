import * as z from "zod";
import { journalSchema } from "../../comparison/run/journal.ts";
import { LAYOUT } from "../../comparison/run/layout.ts";
import type { RunResult } from "../../comparison/run/run.ts";
import { digestSchema } from "../../core/schemas.ts";
import { readEvidenceFile } from "../../evidence/verify.ts";
import { isolationSchema } from "../../isolation/spec.ts";
import { agreementSchema, rowSchema } from "../../scoring/rows.ts";
import type { StudyScores } from "../../scoring/scores.ts";
import { described, type Outcome } from "../define.ts";
import { configOption, outOption, pathSchema, sandboxOptions, signKeyOption } from "../options.ts";

export const planArgument = described(pathSchema, "PLAN", "The plan file.");

const pairs = z.record(z.string(), z.string()).default({});

export const locationOptions = {
  root: described(pairs, "NAME=DIR", "Where a root that the plan names lies on this machine."),
  slot: described(
    pairs,
    "NAME=VALUE",
    "Fills a slot with an image digest or ID, an executable, a callset or a WDL file.",
  ),
};

/** What every command that reads a plan's files and leaves evidence takes. */
export const runInput = {
  plan: planArgument,
  out: outOption,
  ...locationOptions,
  ...sandboxOptions,
  config: configOption,
  sign_key: signKeyOption,
};

export const runOutputSchema = z.object({
  status: z.string(),
  run_id: z.string(),
  plan_digest: digestSchema,
  manifest_digest: digestSchema,
  out: z.string(),
  declared_execution_contract_pass: z.boolean(),
  scientific_pass_fail: z.literal("NOT_COMPUTED"),
  scientific_independence_established: z.literal(false),
  os_sandbox_established: z.boolean(),
  clinical_validation_established: z.literal(false),
  isolation: isolationSchema.nullable(),
  ...journalSchema.shape,
  rows: z.array(rowSchema).optional().describe("The scores, where the evaluator gives any."),
  agreement: z.array(agreementSchema).optional().describe("Between the replicates of a study."),
  genotypes_compared: z.boolean().optional(),
});

export type RunOutput = z.output<typeof runOutputSchema>;

/** A command's output repeats the manifest's main fields. */
export function runOutput({ evidence, problems, warnings }: RunResult, out: string): Outcome<RunOutput> {
  const scores = problems.length === 0 ? readEvidenceFile(evidence, LAYOUT.scores) : undefined;
  const { rows, agreement, genotypes_compared }: Partial<StudyScores> = scores ? JSON.parse(scores.toString()) : {};
  const fields = { ...evidence.manifest, manifest_digest: evidence.digest, out, rows, agreement, genotypes_compared };
  return { ...runOutputSchema.parse(fields, { jitless: true }), problems, warnings };
}
