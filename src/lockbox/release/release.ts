import { ok } from "node:assert";
import { join } from "node:path";
import * as z from "zod";
import type { Evaluated } from "../../comparison/evaluation/evaluate.ts";
import type { PinnedInputs } from "../../comparison/inputs/pinned-inputs.ts";
import { strataBeds } from "../../comparison/inputs/strata.ts";
import type { ResolvedPlan } from "../../comparison/plan/resolve.ts";
import { manifestFields } from "../../comparison/run/claims.ts";
import { type Journal, journalSchema } from "../../comparison/run/journal.ts";
import { keyOf, LAYOUT } from "../../comparison/run/layout.ts";
import type { Run, RunResult } from "../../comparison/run/run.ts";
import { formatRecord } from "../../core/document.ts";
import { groupsOf } from "../../core/groups.ts";
import type { Problem } from "../../core/problems.ts";
import type { Recorder, SandboxClaims } from "../../evidence/recorder.ts";
import type { Regions } from "../../formats/regions.ts";
import { matcherOf } from "../../scoring/options.ts";
import { scoresSchema } from "../../scoring/scores.ts";
import type { FrozenCallset } from "../callsets/frozen.ts";
import type { Standing } from "../ledger/openings.ts";
import { lockboxOf } from "../sealing/terms.ts";
import { releasedScores } from "./released-scores.ts";
import { revealingRows, truthCells } from "./truth-cells.ts";

/** All that leaves the lockbox of what was learnt from the truth. */
export const releaseSchema = z.strictObject({
  ...journalSchema.pick({ regions: true, samples: true }).shape,
  scores: scoresSchema.optional(),
});

export interface Opening {
  /** As they were before anything was decrypted. */
  journal: Journal;
  claims: SandboxClaims;
  warnings: Problem[];
  baseline?: Buffer;
  callsets: readonly FrozenCallset[];
  standing: Standing;
  /** The ledger had the answer, and the truth stayed sealed. */
  reused: boolean;
  released?: z.output<typeof releaseSchema>;
}

export interface Evaluation extends RunResult {
  ledger: Standing & Pick<Opening, "reused">;
}

export async function releasedFrom(
  run: Run,
  pinned: PinnedInputs,
  { scores, evaluations }: Evaluated,
): Promise<z.output<typeof releaseSchema>> {
  const { plan, journal } = run;
  const strata = new Map([...strataBeds(plan, pinned)].map(([name, { regions }]) => [name, regions]));
  const regions = { regions: journal.regions, samples: journal.samples };
  if (!scores) return regions;
  const minimum = lockboxOf(plan).min_stratum;
  const revealing = await revealingByCallset(run, evaluations, strata, minimum);
  return { ...regions, scores: releasedScores(scoresSchema.parse(scores), plan.value, strata, revealing, minimum) };
}

/** A callset's column also picks the truth's, so only the callsets of one sample and column share a truth. */
async function revealingByCallset(
  { plan, evidence }: Run,
  evaluations: Evaluated["evaluations"],
  strata: ReadonlyMap<string, Regions>,
  minimum: number,
): Promise<Map<string, string[]>> {
  const revealing = new Map<string, string[]>();
  // One stratification overlaps no other.
  if (!plan.builtin || strata.size < 2) return revealing;
  for (const alike of groupsOf(plan.comparators, ({ sample_id, declared }) => [sample_id, declared.sample])) {
    const table = evaluations.find((it) => keyOf(it) === alike[0].key)?.outputs.find(({ role }) => role === "alleles");
    ok(table, "The built-in evaluator left no table.");
    const cells = await truthCells(
      { ...table, path: join(evidence.root, table.path) },
      [...strata.values()],
      matcherOf(plan.builtin),
    );
    const rows = revealingRows([...strata.keys()], cells, minimum);
    for (const { key } of alike) revealing.set(key, rows);
  }
  return revealing;
}

/** Writes the evidence from `opening` alone, so that nothing else that the evaluation touched can get into it. */
export async function publishEvidence(
  recorder: Recorder,
  plan: ResolvedPlan,
  {
    journal: before,
    claims,
    warnings,
    baseline,
    callsets,
    standing,
    reused,
    released,
    problems,
  }: Opening & { problems: readonly Problem[] },
): Promise<Evaluation> {
  const { folder } = recorder;
  recorder.adoptClaims(claims);
  folder.write(LAYOUT.plan, plan.text, "open");
  // A recorded result has been through canonical JSON; this gives a new one the same bytes.
  if (released?.scores) folder.write(LAYOUT.scores, formatRecord(scoresSchema.parse(released.scores)), "open");
  if (released?.scores && baseline) folder.write(LAYOUT.baseline, baseline, "open");
  const journal = {
    ...before,
    regions: released?.regions ?? null,
    samples: released?.samples,
    callsets: callsets.map(({ record }) => record),
  };
  const frozen = callsets.map(({ record, part, variants }) => ({
    id: record.id,
    sample_id: record.sample_id,
    manifest_digest: part.digest,
    variants,
    os_sandbox_established: part.manifest.os_sandbox_established,
  }));
  const ledger = { ...standing, reused };
  const finished = await recorder.record(
    async () => problems,
    ({ length }) => ({
      ...manifestFields(plan, {
        mode: "evaluate",
        succeeded: length === 0,
        journal,
        checkpoints: [],
        ...claims,
      }),
      ledger,
      frozen,
    }),
  );
  return { ...finished, warnings, ledger };
}
