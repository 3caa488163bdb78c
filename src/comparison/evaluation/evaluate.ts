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
import { type CallsetEvaluation, matchCallsets, pinnedBaseline, readDeclared } from "./scores.ts";

export interface Evaluated {
  /** What each callset's evaluation wrote. */
  evaluations: CommandRecord[];
  /** An evaluator of no declared format has none. */
  scores?: Scores;
}

/** Evaluates each callset against its sample's truth, and writes the aggregate scores as open evidence. */
export async function evaluateCallsets(run: Run, tools: Toolbox, callsets: readonly Callset[]): Promise<Evaluated> {
  const { plan, evidence } = run;
  const { pinned } = tools;
  for (const { root, record } of callsets) run.checkpoints.protectOutputs(root, record.outputs);
  const jobs: CallsetEvaluation[] = [];
  for (const sample of plan.samples) {
    const regions = await keepEffectiveBed({ ...run, sample_id: sample.id }, pinned, sample);
    for (const callset of callsetsOf(callsets, sample)) {
      const record = { id: callset.record.id, sample_id: sample.id, steps: [], outputs: [] };
      jobs.push({ sample, callset, regions, record });
    }
  }
  const evaluations = jobs.map(({ record }) => record);
  run.journal.evaluations.push(...evaluations);
  await sideBySide(run, "Evaluations", jobs, (part, job) => runEvaluator(part, tools, job));
  const parts: SampleScores[] = [];
  // Sample after sample, so that a study needs no more memory than its largest one.
  for (const sample of plan.samples) {
    const own = jobs.filter((job) => job.sample === sample);
    const scored = plan.builtin
      ? await matchCallsets({ ...run, sample_id: sample.id }, pinned, sample, plan.builtin, own)
      : await readDeclared(run, pinned, sample, own);
    if (scored) parts.push(withBasis(sample, scored));
  }
  const [only] = parts;
  if (!only) return { evaluations };
  // The statistics load only when they are needed.
  const scores: Scores = plan.value.samples
    ? await (await import("./agreement.ts")).scoreStudy(run, pinned, callsets, parts)
    : { schema: "benchlock.scores.v1", ...only };
  evidence.write(LAYOUT.scores, formatRecord(scores), "open");
  const baseline = pinnedBaseline(plan, pinned);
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

async function runEvaluator(
  run: Run,
  tools: Toolbox,
  { sample, callset, regions, record }: CallsetEvaluation,
): Promise<void> {
  if (!sample.evaluator) return;
  const mounts = callsetMounts(run.plan, tools.pinned, callset);
  const subject = { ...record, sample: callset.record.sample, callset: mounts, regions };
  record.outputs = await runCommand({ ...run, sample_id: sample.id }, tools, sample.evaluator, subject);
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
