import { join } from "node:path";
import { parseRecord } from "../../core/document.ts";
import { decodeText, readBounded } from "../../core/files.ts";
import { MAX_SCORES_BYTES, MiB } from "../../core/limits.ts";
import { failIfAny } from "../../core/problems.ts";
import { textBytes } from "../../formats/chunks.ts";
import type { Mount } from "../../isolation/spec.ts";
import { MATCHER_TRAITS } from "../../scoring/matchers/traits.ts";
import { matcherOf } from "../../scoring/options.ts";
import type { ScoreRequest } from "../../scoring/request.ts";
import { scoreCallsets } from "../../scoring/score.ts";
import { type Scored, scoresSchema } from "../../scoring/scores.ts";
import { respeltContigs, surveyTruth } from "../../scoring/survey.ts";
import { type Callset, toScore } from "../comparators/callsets.ts";
import type { PinnedInputs } from "../inputs/pinned-inputs.ts";
import { effectiveBed } from "../inputs/regions.ts";
import { strataBeds } from "../inputs/strata.ts";
import { boundInputs } from "../plan/bindings.ts";
import type { ResolvedPlan, Sample } from "../plan/resolve.ts";
import type { Builtin } from "../plan/schema.ts";
import type { CommandRecord } from "../run/journal.ts";
import { annotatedPath, detectionsPath, outcomesPath } from "../run/layout.ts";
import { keepOutputs, type Run, type Workspace } from "../run/run.ts";

/** A larger reference with no pinned `.fai` would be read a second time, which doubles a dry run. */
const QUICK_SCAN_BYTES = 256 * MiB;

/** The evaluation of one callset. */
export interface CallsetEvaluation {
  sample: Sample;
  callset: Callset;
  regions?: Mount;
  record: CommandRecord;
}

function truthOf(pinned: PinnedInputs, sample: Sample): string[] {
  return boundInputs(sample, "truth_vcf").map((id) => pinned.input(id).real);
}

/** Finds, before any caller has run for hours, what would stop the scoring of the files that are there already. */
export async function rehearseScoring(
  workspace: Workspace,
  pinned: PinnedInputs,
  { quick }: { quick: boolean },
): Promise<void> {
  const { host, plan } = workspace;
  if (pinned.hasInput(plan.value.gate?.baseline ?? "")) pinnedBaseline(plan, pinned);
  for (const sample of plan.samples) {
    const callsets = sample.comparators.map(({ declared, callsetInputs }) => ({
      id: declared.id,
      sample: declared.sample,
      files: callsetInputs.flatMap((id) => (pinned.hasInput(id) ? [pinned.input(id).real] : [])),
    }));
    const files = [...truthOf(pinned, sample), ...callsets.flatMap(({ files }) => files)];
    failIfAny(files.flatMap((file) => respeltContigs(file, Object.keys(plan.value.reference_contigs))));
    if (!plan.builtin) continue;
    // The confident regions only add a count, which cannot fail.
    const request = { ...builtinRequest(workspace, pinned, sample, plan.builtin), callsets, confident: undefined };
    const slow = !request.reference?.fai && textBytes(pinned.input(plan.reference).real) > QUICK_SCAN_BYTES;
    const matcher = MATCHER_TRAITS[matcherOf(plan.builtin)].needsReference ? "allele" : request.matcher;
    await scoreCallsets(host, quick && slow ? { ...request, reference: undefined, matcher } : request);
  }
}

/** The bytes of the plan's baseline. They become open evidence, so they must hold nothing but scores. */
export function pinnedBaseline(plan: ResolvedPlan, pinned: PinnedInputs): Buffer | undefined {
  const id = plan.value.gate?.baseline;
  if (id === undefined) return undefined;
  const { real } = pinned.input(id);
  const bytes = readBounded(real, MAX_SCORES_BYTES);
  parseRecord(decodeText(bytes, real), real, scoresSchema);
  return bytes;
}

/** The part of a request that tells nothing of the truth. */
export function blindRequest({ plan, work }: Workspace, pinned: PinnedInputs, options: Builtin): ScoreRequest {
  const { real: path, layouts } = pinned.input(plan.reference);
  return {
    truth: [],
    callsets: [],
    matcher: matcherOf(options),
    options,
    reference: { path, layouts },
    strata: new Map(),
    scratch: work,
  };
}

function builtinRequest(workspace: Workspace, pinned: PinnedInputs, sample: Sample, options: Builtin): ScoreRequest {
  const list = sample.plan.gate?.must_detect;
  return {
    ...blindRequest(workspace, pinned, options),
    truth: truthOf(pinned, sample),
    regions: effectiveBed(pinned, sample),
    confident: pinned.bed(sample.bindings.confident_bed),
    strata: strataBeds(workspace.plan, pinned),
    mustDetect: list && pinned.input(list).real,
  };
}

/** Scores a sample's callsets with the built-in evaluator, and keeps the tables of each. */
export async function matchCallsets(
  run: Run,
  pinned: PinnedInputs,
  sample: Sample,
  options: Builtin,
  evaluations: readonly CallsetEvaluation[],
): Promise<Scored> {
  const request = builtinRequest(run, pinned, sample, options);
  const { countsRecords } = MATCHER_TRAITS[matcherOf(options)];
  const tablesOf = (id: string) => ({
    outcomes: join(run.work, `${id}.outcomes`),
    annotated: countsRecords ? join(run.work, `${id}.annotated`) : undefined,
    detections: request.mustDetect && join(run.work, `${id}.detections`),
  });
  const callsets = evaluations.map(({ callset, record }) => ({ ...toScore(callset), ...tablesOf(record.id) }));
  const { warnings, ...scored } = await scoreCallsets(run.host, { ...request, callsets });
  run.warnings.push(...warnings.map((it) => (sample.id ? { ...it, message: `${sample.id}: ${it.message}` } : it)));

  for (const { record } of evaluations) {
    const { id } = record;
    const { outcomes, annotated, detections } = tablesOf(id);
    const tables = [
      { role: "alleles", source: outcomes, path: outcomesPath(id) },
      { role: "annotated", source: annotated, path: annotatedPath(id) },
      { role: "must_detect", source: detections, path: detectionsPath(id) },
    ].flatMap(({ source, ...table }) => (source ? [{ ...table, source, by: "move" as const }] : []));
    record.outputs = await keepOutputs(run, tables);
  }
  return scored;
}

/** Reads the tables that a sample's evaluator wrote, where the plan declares their format. */
export async function readDeclared(
  run: Run,
  pinned: PinnedInputs,
  sample: Sample,
  evaluations: readonly CallsetEvaluation[],
): Promise<Scored | undefined> {
  const scores = sample.evaluator?.fields.scores;
  if (!scores) return undefined;
  const { readEvaluatorOutput } = await import("../../scoring/evaluators/read.ts");
  const rows = evaluations.flatMap(({ record: { id, outputs } }) =>
    outputs
      .filter(({ role }) => role === scores.output)
      .flatMap(({ path }) => readEvaluatorOutput(scores.format, join(run.evidence.root, path), id)),
  );
  const [confident, regions] = [pinned.bed(sample.bindings.confident_bed), effectiveBed(pinned, sample)];
  return {
    // hap.py and vcfeval compare genotypes unless an option tells them not to, which their tables do not show.
    genotypes_compared: scores.format === "som.py" ? false : undefined,
    ...(await surveyTruth(run.host, { truth: truthOf(pinned, sample), regions, confident, scratch: run.work })),
    callsets: evaluations.map(({ record }) => ({ callset: record.id })),
    rows,
  };
}
