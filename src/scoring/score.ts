import { mkdtempSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { type Host, withProgress } from "../core/host.ts";
import { failIfAny, gather, type Problem } from "../core/problems.ts";
import { textBytes } from "../formats/chunks.ts";
import { type IndexRequest, indexReferenceTask, type ReferenceIndex } from "../formats/reference-index.ts";
import { defaultMatcher, genotypeProblems, requireReference } from "./choose-matcher.ts";
import { matchSets } from "./match-sets.ts";
import { kindOf } from "./matchers/traits.ts";
import { contigNameProblems, passedOverContigs, regionProblems } from "./reading/contigs.ts";
import { repeatedFileProblems } from "./reading/repeats.ts";
import { type SetRequest, type VariantSet, variantSetTask } from "./reading/variant-set.ts";
import type { Callset, ScoreRequest } from "./request.ts";
import type { Scored } from "./scores.ts";
import { type CallsetResult, summarise } from "./summarise.ts";

/** Each holds a callset in memory. One is read while another is matched, which keeps every thread busy. */
const CALLSETS_AT_ONCE = 2;

/** Matches each callset with the truth. The truth is read once, unless callsets pick different samples of it. */
export async function scoreCallsets(host: Host, given: ScoreRequest): Promise<Scored & { warnings: Problem[] }> {
  if (given.matcher) requireReference(given, given.matcher);
  // The records of the sample before.
  await host.pool.reclaim();
  const request = { ...given, scratch: mkdtempSync(join(given.scratch, "benchlock-scoring-")) };
  const files = [...request.truth, ...request.callsets.flatMap(({ files }) => files)];
  try {
    return await withProgress(host, "Scoring", sum(files, sizeOf), async (advance) => {
      const read = (set: SetRequest) =>
        host.pool.run(variantSetTask, set, { bytes: sum(set.files, textBytes), advance });
      const reference = request.reference && indexReference(host, request.reference, request.scratch);
      const scoreOne = callsetScorer(host, request, read, reference);
      const limit = pLimit(CALLSETS_AT_ONCE);
      const callsets = request.callsets.length > 0 ? request.callsets : [{ id: "", files: [] }];
      const [results, { toRow }, index] = await gather([
        gather(callsets.map((callset) => limit(scoreOne, callset))),
        // The statistics library loads while the threads read.
        new Promise(setImmediate).then(() => import("./counting/intervals.ts")),
        reference,
      ]);
      const { warnings, ...scored } = summarise(request, results, toRow);
      return { ...scored, warnings: [...passedOverContigs(request, index), ...warnings] };
    });
  } finally {
    rmSync(request.scratch, { recursive: true, force: true });
  }
}

const sum = (files: string[], bytes: (file: string) => number) => files.reduce((total, it) => total + bytes(it), 0);
const sizeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

function indexReference(host: Host, reference: Omit<IndexRequest, "spill">, scratch: string) {
  const { path, fai, layouts } = reference;
  const bytes = fai || layouts ? 0 : textBytes(path);
  return host.pool.run(indexReferenceTask, { ...reference, spill: join(scratch, "reference.fa") }, { bytes });
}

type Read = (set: SetRequest) => Promise<VariantSet>;

function callsetScorer(host: Host, request: ScoreRequest, read: Read, indexing?: Promise<ReferenceIndex>) {
  const { options, mustDetect, callsets } = request;
  const { truth_filters, truth_sample, query_filters, af_field, af_bins, any_alt, curve_field = "QUAL" } = options;
  const explain = callsets.some(({ outcomes, annotated, detections }) => outcomes ?? annotated ?? detections);
  const common = { any_alt, explain, structural: kindOf(request.matcher).structural };
  const truthFor = bySample((sample) =>
    read({
      files: request.truth,
      filters: truth_filters,
      af_field,
      af_bins,
      sample,
      sampleOptional: !truth_sample,
      ...common,
    }),
  );
  const requiredFor = bySample((sample) =>
    read({ files: [mustDetect!], filters: ["*"], sample, sampleOptional: true, ...common }),
  );

  return async (callset: Callset): Promise<CallsetResult> => {
    const { files, sample } = callset;
    const [truth, query, required, reference] = await gather([
      truthFor(truth_sample ?? sample),
      read({ files, sample, filters: query_filters, rankBy: curve_field, ...common }),
      mustDetect === undefined ? undefined : requiredFor(truth_sample ?? sample),
      indexing,
    ]);
    const matcher = request.matcher ?? defaultMatcher(options, [truth, query]);
    requireReference(request, matcher);
    failIfAny([
      ...regionProblems(request, reference),
      ...contigNameProblems(request, [truth, query, required], reference),
      ...genotypeProblems(matcher, options, [truth, query]),
      ...repeatedFileProblems(query),
    ]);
    const matched = await matchSets(host, { ...request, matcher }, { truth, query, required }, callset, reference);
    // Only the counts outlive this call, so that the records' memory is free for the next callset.
    const counts = ({ records, skipped, ranked, used }: VariantSet) => ({
      records,
      skipped,
      unranked: !ranked && used.size > 0,
    });
    return {
      callset,
      matcher,
      ...matched,
      truth: counts(truth),
      query: counts(query),
      required: required && counts(required),
    };
  };
}

/** Reads a set once for each sample, and just once when it has no samples to choose from. */
function bySample(read: (sample?: string) => Promise<VariantSet>): (sample?: string) => Promise<VariantSet> {
  const sets = new Map<string | undefined, Promise<VariantSet>>();
  return (sample) => {
    const [first] = sets.values();
    const set = sets.get(sample) ?? first?.then((it) => (it.severalSamples ? read(sample) : it)) ?? read(sample);
    sets.set(sample, set);
    return set;
  };
}
