import { join } from "node:path";
import { writeNew } from "../../core/files.ts";
import type { Problem } from "../../core/problems.ts";
import { formatCount, quote, some } from "../../core/text.ts";
import type { Bed } from "../../formats/bed.ts";
import { contigProblems, proofProblems } from "../../formats/bed-proof.ts";
import { formatBed } from "../../formats/bed-text.ts";
import { countBases, countIntervals, intersect } from "../../formats/regions.ts";
import type { Mount } from "../../isolation/spec.ts";
import { problem } from "../codes.ts";
import { sourceBeds } from "../plan/bindings.ts";
import type { PlanDocument } from "../plan/read.ts";
import { bedInputs, type ResolvedPlan, type Sample } from "../plan/resolve.ts";
import { replicatePairs } from "../plan/samples.ts";
import type { RegionsRecord } from "../run/journal.ts";
import { EFFECTIVE_BED, inSample } from "../run/layout.ts";
import { keepOutputs, type Run } from "../run/run.ts";
import type { PinnedInputs } from "./pinned-inputs.ts";

export interface Intersection {
  sample?: string;
  problems: Problem[];
  record: RegionsRecord;
}

/** Undefined unless every BED of the sample has been read. Callers alone are not given the truth's side. */
export function intersectionOf(pinned: PinnedInputs, sample: Sample): Intersection | undefined {
  if (!bedInputs(sample).every((id) => pinned.hasInput(id))) return undefined;
  const effective = effectiveBed(pinned, sample);
  const record = {
    confident_bases: countBases(pinned.bed(sample.bindings.confident_bed).regions),
    effective_bases: countBases(effective.regions),
    effective_intervals: countIntervals(effective.regions),
  };
  const sources = sourceBeds(sample).map((id) => pinned.bed(id));
  return { sample: sample.id, problems: proofProblems(effective, sources), record };
}

/** The plan's own or, where it has none, the confident BED cut down to what the others cover too. */
export function effectiveBed(pinned: PinnedInputs, sample: Pick<Sample, "bindings">): Bed {
  const { effective_bed, confident_bed } = sample.bindings;
  if (effective_bed) return pinned.bed(effective_bed);
  return { ...pinned.bed(confident_bed), regions: intersect(sourceBeds(sample).map((id) => pinned.bed(id).regions)) };
}

/** Where two replicates can be compared. */
export function sharedBed(
  pinned: PinnedInputs,
  first: Pick<Sample, "bindings">,
  second: Pick<Sample, "bindings">,
): Bed {
  const [ours, theirs] = [effectiveBed(pinned, first), effectiveBed(pinned, second)];
  return { ...ours, regions: intersect([ours.regions, theirs.regions]) };
}

/** Call it once the BEDs of every sample have been read. */
export function replicateProblems({ samples, locate }: ResolvedPlan, pinned: PinnedInputs): Problem[] {
  return replicatePairs(samples)
    .filter(({ first, second }) => sharedBed(pinned, first, second).regions.size === 0)
    .map(({ first, second }) =>
      problem("replicates_apart", `The replicates ${first.id} and ${second.id} have no effective region in common.`, {
        ...locate(["samples", samples.findIndex(({ id }) => id === second.id), "group"]),
        hint: "Give one `group` only to samples of the same material and assay.",
      }),
    );
}

/** Effective regions that no input holds go into the evidence, and an evaluator reads them there. */
export async function keepEffectiveBed(run: Run, pinned: PinnedInputs, sample: Sample): Promise<Mount | undefined> {
  if (sample.bindings.effective_bed) return undefined;
  const source = join(run.work, "effective.bed");
  writeNew(source, formatBed(effectiveBed(pinned, sample).regions));
  await keepOutputs(run, [{ role: "effective_bed", source, path: EFFECTIVE_BED, by: "move" }]);
  return { source: join(run.evidence.root, inSample(run.sample_id, EFFECTIVE_BED)), target: "regions/effective.bed" };
}

/** The plan's contigs are the reference's, and every BED that was read lies on them. */
export function referenceProblems(plan: ResolvedPlan, pinned: PinnedInputs): Problem[] {
  if (!pinned.hasInput(plan.reference)) return [];
  const contigs = pinned.contigs(plan.reference);
  const beds = plan.samples.flatMap(bedInputs).flatMap((id) => (pinned.hasInput(id) ? [pinned.bed(id)] : []));
  return [...contigMismatches(plan, contigs), ...[...new Set(beds)].flatMap((bed) => contigProblems(bed, contigs))];
}

export function contigMismatches({ value, locate }: PlanDocument, actual: Map<string, number>): Problem[] {
  const declared = new Map(Object.entries(value.reference_contigs));
  const onlyIn = (a: Map<string, number>, b: Map<string, number>) =>
    [...a.keys()].filter((name) => !b.has(name)).map((name) => quote(name));
  const resized = [...declared]
    .filter(([name, length]) => actual.has(name) && actual.get(name) !== length)
    .map(
      ([name, length]) =>
        `${quote(name)} (${formatCount(length)} in the plan, ${formatCount(actual.get(name) ?? 0)} in the FASTA)`,
    );
  const faults = [
    ["Only in the plan", onlyIn(declared, actual)],
    ["Only in the FASTA", onlyIn(actual, declared)],
    ["Of another length", resized],
  ] as const;
  const text = faults.flatMap(([what, names]) => (names.length > 0 ? [` ${what}: ${some(names)}.`] : [])).join("");
  const details = {
    ...locate(["reference_contigs"], "name"),
    hint: "If this is the right reference, run `benchlock pin --update PLAN`.",
  };
  return text ? [problem("contigs_mismatch", `reference_contigs differs from the reference.${text}`, details)] : [];
}
