import { basename, join, posix } from "node:path";
import { formatRecord } from "../../core/document.ts";
import type { Mount } from "../../isolation/spec.ts";
import type { SampleScores, Scored, Scores } from "../../scoring/scores.ts";
import { type Callset, callsetsOf } from "../comparators/callsets.ts";
import type { PinnedInputs } from "../inputs/pinned-inputs.ts";
import { keepEffectiveBed } from "../inputs/regions.ts";
import type { ResolvedPlan, Sample } from "../plan/resolve.ts";
import type { CommandRecord } from "../run/journal.ts";
import { LAYOUT } from "../run/layout.ts";
import type { Run } from "../run/run.ts";
import { sideBySide } from "../run/side-by-side.ts";
import { runCommand } from "../tools/run-command.ts";
import { inputMounts, type Toolbox } from "../tools/toolbox.ts";
import { basisOf, pinOf, withColumns } from "./policy.ts";
import { matchCallsets, pinnedBaseline, readDeclared } from "./scores.ts";

export interface Evaluated {
  /** What each callset's evaluation wrote. */
  evaluations: CommandRecord[];
  /** An evaluator of no declared format has none. */
  scores?: Scores;
}

/** The evaluation of one callset. */
interface Job {
  sample: Sample;
  callset: Callset;
  regions?: Mount;
  record: CommandRecord;
}

/** Evaluates each callset against its sample's truth, and writes the aggregate scores as open evidence. */
export async function evaluateCallsets(run: Run, tools: Toolbox, callsets: readonly Callset[]): Promise<Evaluated> {
  const { plan, evidence } = run;
  for (const { root, record } of callsets) run.checkpoints.protectOutputs(root, record.outputs);
  const jobs: Job[] = [];
  for (const sample of plan.samples) jobs.push(...(await jobsOf(run, tools.pinned, sample, callsets)));
  const evaluations = jobs.map(({ record }) => record);
  run.journal.evaluations.push(...evaluations);
  await sideBySide(run, "Evaluations", jobs, (part, job) => runEvaluator(part, tools, job));
  const parts: SampleScores[] = [];
  // Sample after sample, so that a study needs no more memory than its largest one.
  for (const sample of plan.samples) {
    const own = jobs.filter((job) => job.sample === sample);
    const scored = await scoreSample({ ...run, sample_id: sample.id }, tools.pinned, sample, own);
    if (scored) parts.push(withBasis(sample, scored));
  }
  const [only] = parts;
  if (!only) return { evaluations };
  const scores: Scores = plan.value.samples
    ? await scoreStudy(run, tools.pinned, callsets, parts)
    : { schema: "benchlock.scores.v1", ...only };
  evidence.write(LAYOUT.scores, formatRecord(scores), "open");
  const baseline = pinnedBaseline(plan, tools.pinned);
  if (baseline) evidence.write(LAYOUT.baseline, baseline, "open");
  return { evaluations, scores };
}

function withBasis({ id, group, plan }: Sample, scored: Scored): SampleScores {
  const { evaluation, gate } = plan;
  return {
    ...(id && { sample: id, group }),
    evaluator: "builtin" in evaluation ? evaluation.builtin : evaluation.declared_evaluator,
    basis: basisOf(plan),
    must_detect: gate?.must_detect ? pinOf(plan, gate.must_detect) : undefined,
    ...scored,
    callsets: withColumns(plan, scored.callsets),
  };
}

/** The statistics load only when they are needed. */
async function scoreStudy(
  run: Run,
  pinned: PinnedInputs,
  callsets: readonly Callset[],
  parts: readonly SampleScores[],
) {
  const [{ studyScores }, { replicateAgreement }] = await Promise.all([
    import("../../scoring/statistics/study.ts"),
    import("./agreement.ts"),
  ]);
  return studyScores(parts, await replicateAgreement(run, pinned, callsets));
}

async function jobsOf(run: Run, pinned: PinnedInputs, sample: Sample, callsets: readonly Callset[]): Promise<Job[]> {
  const regions = await keepEffectiveBed({ ...run, sample_id: sample.id }, pinned, sample);
  return callsetsOf(callsets, sample).map((callset) => {
    const record = { id: callset.record.id, sample_id: sample.id, steps: [], outputs: [] };
    return { sample, callset, regions, record };
  });
}

async function runEvaluator(run: Run, tools: Toolbox, { sample, callset, regions, record }: Job): Promise<void> {
  if (!sample.evaluator) return;
  const mounts = callsetMounts(run.plan, tools.pinned, callset);
  const subject = { ...record, sample: callset.record.sample, callset: mounts, regions };
  record.outputs = await runCommand({ ...run, sample_id: sample.id }, tools, sample.evaluator, subject);
}

async function scoreSample(run: Run, pinned: PinnedInputs, sample: Sample, jobs: readonly Job[]) {
  const { builtin } = run.plan;
  const records = jobs.map(({ record }) => record);
  if (!builtin) return readDeclared(run, pinned, sample, records);
  const callsets = jobs.map(({ callset }) => callset);
  const { scored, outputs } = await matchCallsets(run, pinned, sample, builtin, callsets);
  for (const record of records) record.outputs = outputs.get(record.id) ?? [];
  return scored;
}

/** Each file of a callset, followed by its indexes: an input's sidecars, or the outputs that extend its name. */
function callsetMounts(plan: ResolvedPlan, pinned: PinnedInputs, { record, root }: Callset): Mount[][] {
  const { inputs, files, outputs } = record;
  const written = files.map((file, index) =>
    [file, ...outputs.map(({ path }) => path).filter((path) => path.startsWith(`${file}.`))].map((path) => ({
      source: join(root, path),
      target: posix.join("callset", String(index + 1), basename(path)),
    })),
  );
  return [...inputs.map((id) => inputMounts(plan, pinned, id)), ...written];
}
