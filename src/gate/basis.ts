import { basisOf, pinOf } from "../comparison/evaluation/policy.ts";
import { samplePlans } from "../comparison/plan/samples.ts";
import type { Plan } from "../comparison/plan/schema.ts";
import { POOL } from "../scoring/bins.ts";
import { differences, type SampleScores, type Scores, type StudyScores } from "../scoring/scores.ts";

/** What one sample is measured against. A plan without `samples` has one, with no name. */
export type SampleBasis = Pick<SampleScores, "sample" | "group" | "basis" | "must_detect">;

/** All that the scores say of one sample, but its figures. */
export type SampleFacts = Omit<StudyScores["samples"][number], "sample"> & { sample?: string };

export function basesOf(plan: Plan): SampleBasis[] {
  return samplePlans(plan).map((view) => ({
    sample: view.sample?.id,
    group: view.sample?.group,
    basis: basisOf(view),
    must_detect: view.gate?.must_detect ? pinOf(view, view.gate.must_detect) : undefined,
  }));
}

/** Each completes "They differ in their …". */
export function basisDifferences(ours: readonly SampleBasis[], theirs: readonly SampleBasis[]): string[] {
  const twinOf = ({ sample }: SampleBasis, others: readonly SampleBasis[]) => others.find((it) => it.sample === sample);
  const unshared = [...ours, ...theirs].flatMap((it) =>
    twinOf(it, ours) && twinOf(it, theirs) ? [] : (it.sample ?? []),
  );
  const parts = ours.flatMap((it) => {
    const twin = twinOf(it, theirs);
    if (!twin) return [];
    return [...differences(it.basis, twin.basis), ...(it.group === twin.group ? [] : ["group"])].map((part) =>
      it.sample && !["reference", "method"].includes(part) ? `${part} of ${it.sample}` : part,
    );
  });
  return [...(unshared.length > 0 ? [`samples (only one has ${unshared.join(", ")})`] : []), ...new Set(parts)];
}

/** A baseline's scores that do not record a callset's column are taken to have the run's. */
export function hasOtherColumn(
  baseline: readonly SampleFacts[],
  run: readonly SampleFacts[],
  callset: string,
): boolean {
  const columnOf = (scores?: SampleFacts) => scores?.callsets.find((it) => it.callset === callset)?.sample;
  return run.some((scores) => {
    const [before, now] = [baseline.find(({ sample }) => sample === scores.sample), scores].map(columnOf);
    return before !== undefined && now !== undefined && before !== now;
  });
}

/** The one sample of this name or, for the pool, all. */
export function samplesIn(scores: Scores, sample: string | undefined): SampleFacts[] {
  const all: SampleFacts[] = "samples" in scores ? scores.samples : [scores];
  return all.filter((it) => sample === POOL || it.sample === sample);
}

export function isComparable(baseline: Scores, scores: Scores, callset: string, sample: string | undefined): boolean {
  const [before, now] = [samplesIn(baseline, sample), samplesIn(scores, sample)];
  return (
    before.length === now.length && basisDifferences(before, now).length === 0 && !hasOtherColumn(before, now, callset)
  );
}
