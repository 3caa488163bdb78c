import { join } from "node:path";
import { formatDocument, readDocument } from "../../core/document.ts";
import { readBounded } from "../../core/files.ts";
import { MAX_DOCUMENT_BYTES, MiB } from "../../core/limits.ts";
import { failIfAny } from "../../core/problems.ts";
import type { Bed } from "../../formats/bed.ts";
import { textBytes } from "../../formats/chunks.ts";
import { MATCHER_TRAITS } from "../../scoring/matchers/traits.ts";
import { matcherOf } from "../../scoring/options.ts";
import type { Callset, ScoreRequest } from "../../scoring/request.ts";
import { type Scored, scoreCallsets } from "../../scoring/score.ts";
import { type Scores, scoresSchema } from "../../scoring/scores.ts";
import { respeltContigs, surveyTruth } from "../../scoring/survey.ts";
import { inputFile } from "../inputs/pins.ts";
import type { ReadFile } from "../inputs/read.ts";
import { boundInputs, callsetInputs, strataOf } from "../plan/commands.ts";
import type { Builtin, Evaluator } from "../plan/schema.ts";
import type { CallsetRecord, JobRecord } from "../run/journal.ts";
import { annotatedPath, detectionsPath, LAYOUT, outcomesPath } from "../run/layout.ts";
import { keepOutputs, type Run, type Workbench } from "../run/run.ts";
import { basisOf, pinOf, withSamples } from "./policy.ts";

const pathOf = (run: Workbench, id: string) => (inputFile(run, id) as ReadFile).real;
const bedOf = (run: Workbench, id: string) => inputFile(run, id)?.bed as Bed;
const truthOf = (run: Workbench) => boundInputs(run.plan.value, "truth_vcf").map((id) => pathOf(run, id));

/** A larger reference with no pinned `.fai` would be read a second time, which doubles a dry run. */
const QUICK_SCAN_BYTES = 256 * MiB;

/** Finds, before any caller has run for hours, what would stop the scoring of the files that are there already. */
export async function rehearseScoring(run: Workbench, { quick }: { quick: boolean }): Promise<void> {
  const { value: plan } = run.plan;
  if (run.scope.sealed?.length) return;
  const atHand = (id?: string) => run.scope.inputs.some((it) => it === id);
  if (atHand(plan.gate?.baseline)) pinnedBaseline(run);
  const callsets = plan.comparators.map((it) => ({
    ...it,
    files: callsetInputs(it)
      .filter(atHand)
      .map((id) => pathOf(run, id)),
  }));
  const files = [...truthOf(run), ...callsets.flatMap(({ files }) => files)];
  failIfAny(files.flatMap((file) => respeltContigs(file, Object.keys(plan.reference_contigs))));
  if (!("builtin" in plan.evaluation)) return;
  // The confident regions only add a count, which cannot fail.
  const request = { ...builtinRequest(run, plan.evaluation, callsets), confident: undefined };
  const slow = !request.reference?.fai && textBytes(pathOf(run, plan.bindings.reference_fasta)) > QUICK_SCAN_BYTES;
  await scoreCallsets(run.host, quick && slow ? { ...request, reference: undefined, matcher: "allele" } : request);
}

/** Writes the aggregate scores as open evidence, whoever counted them. An evaluator of no declared format has none. */
export async function recordScores(run: Run, callsets: readonly CallsetRecord[], root: string): Promise<void> {
  const { value: plan } = run.plan;
  const { evaluation } = plan;
  const scored =
    "builtin" in evaluation
      ? await matchCallsets(run, evaluation, callsets, root)
      : await readDeclared(run, evaluation);
  if (!scored) return;
  const scores: Scores = {
    schema: "benchlock.scores.v1",
    evaluator: "builtin" in evaluation ? evaluation.builtin : evaluation.declared_evaluator,
    basis: basisOf(plan),
    must_detect: plan.gate?.must_detect ? pinOf(plan, plan.gate.must_detect) : undefined,
    ...scored,
    callsets: withSamples(plan, scored.callsets),
  };
  run.evidence.write(LAYOUT.scores, formatDocument(scores), "open");
  const baseline = pinnedBaseline(run);
  if (baseline) run.evidence.write(LAYOUT.baseline, baseline, "open");
}

/** The bytes of the plan's baseline. They become open evidence, so they must hold nothing but scores. */
export function pinnedBaseline(run: Workbench): Buffer | undefined {
  const id = run.plan.value.gate?.baseline;
  if (id === undefined) return undefined;
  readDocument(pathOf(run, id), scoresSchema);
  return readBounded(pathOf(run, id), MAX_DOCUMENT_BYTES);
}

function builtinRequest(run: Workbench, options: Builtin, callsets: Callset[]): ScoreRequest {
  const { value: plan } = run.plan;
  const { reference_fasta, effective_bed, confident_bed } = plan.bindings;
  return {
    truth: truthOf(run),
    callsets,
    matcher: matcherOf(options),
    options,
    reference: { path: pathOf(run, reference_fasta), layouts: inputFile(run, reference_fasta)?.layouts },
    regions: bedOf(run, effective_bed),
    confident: bedOf(run, confident_bed),
    strata: new Map(strataOf(plan).map(([name, id]) => [name, bedOf(run, id)])),
    mustDetect: plan.gate?.must_detect && pathOf(run, plan.gate.must_detect),
    scratch: run.work,
  };
}

async function matchCallsets(
  run: Run,
  options: Builtin,
  records: readonly CallsetRecord[],
  root: string,
): Promise<Scored> {
  const detects = run.plan.value.gate?.must_detect !== undefined;
  const { countsRecords } = MATCHER_TRAITS[matcherOf(options)];
  const callsets = records.map(({ id, sample, inputs, files }) => ({
    id,
    sample,
    files: [...inputs.map((input) => pathOf(run, input)), ...files.map((file) => join(root, file))],
    outcomes: join(run.work, `${id}.outcomes`),
    annotated: countsRecords ? join(run.work, `${id}.annotated`) : undefined,
    detections: detects ? join(run.work, `${id}.detections`) : undefined,
  }));
  const { warnings, ...scored } = await scoreCallsets(run.host, builtinRequest(run, options, callsets));
  run.warnings.push(...warnings);
  for (const { id, outcomes, annotated, detections } of callsets) {
    const written = [
      ["alleles", outcomes, outcomesPath(id)],
      ["annotated", annotated, annotatedPath(id)],
      ["must_detect", detections, detectionsPath(id)],
    ] as const;
    const outputs = written.flatMap(([role, source, path]) =>
      source ? [{ role, source, path, by: "move" as const }] : [],
    );
    (run.journal.evaluations.find((it) => it.id === id) as JobRecord).outputs = await keepOutputs(run, outputs);
  }
  return scored;
}

async function readDeclared(run: Run, { scores }: Evaluator): Promise<Scored | undefined> {
  if (!scores) return undefined;
  const { readEvaluatorOutput } = await import("../../scoring/evaluators/read.ts");
  const { evaluations } = run.journal;
  const rows = evaluations.flatMap(({ id, outputs }) =>
    outputs
      .filter(({ role }) => role === scores.output)
      .flatMap(({ path }) => readEvaluatorOutput(scores.format, join(run.evidence.root, path), id)),
  );
  const { confident_bed, effective_bed } = run.plan.value.bindings;
  const [confident, regions] = [bedOf(run, confident_bed), bedOf(run, effective_bed)];
  return {
    // hap.py and vcfeval compare genotypes unless an option tells them not to, which their tables do not show.
    genotypes_compared: scores.format === "som.py" ? false : undefined,
    ...(await surveyTruth(run.host, { truth: truthOf(run), regions, confident, scratch: run.work })),
    callsets: evaluations.map(({ id }) => ({ callset: id })),
    rows,
  };
}
