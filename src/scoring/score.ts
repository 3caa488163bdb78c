import { randomUUID } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { type Host, withProgress } from "../core/host.ts";
import { failIfAny, gather } from "../core/problems.ts";
import type { Bed } from "../formats/bed.ts";
import { textBytes } from "../formats/chunks.ts";
import { type IndexRequest, indexReferenceTask } from "../formats/reference-index.ts";
import { countBases, subtract } from "../formats/regions.ts";
import { type AlleleSet, alleleSetTask, type SetRequest } from "./allele-set.ts";
import { contigNameProblems, regionProblems } from "./contigs.ts";
import { detect } from "./detect.ts";
import { recording } from "./outcomes.ts";
import type { Callset, ScoreRequest } from "./request.ts";
import type { LeftOut, Reading, Scores } from "./scores.ts";
import { type Scope, type Tally, tally } from "./tally.ts";

export type Scored = Pick<Scores, "rows" | "truth" | "left_out" | "callsets">;

/** Each holds a callset in memory, and more would only wait for the one thread that matches. */
const MAX_CALLSETS_AT_ONCE = 4;

/** Matches each callset's alleles with the truth's. The truth is read once. */
export async function scoreCallsets(host: Host, request: ScoreRequest): Promise<Scored> {
  const spill = join(request.scratch, `benchlock-reference-${randomUUID()}.fa`);
  try {
    const reference = request.reference && (await indexReference(host, request.reference, spill));
    failIfAny(regionProblems(request, reference));
    const files = [...request.truth, ...request.callsets.flatMap(({ files }) => files)];
    return await withProgress(host, "Matching alleles", sum(files, sizeOf), (advance) =>
      matchCallsets(request, Math.min(host.pool.size, MAX_CALLSETS_AT_ONCE), (set) =>
        host.pool.run(alleleSetTask, { ...set, reference }, { bytes: sum(set.files, textBytes), advance }),
      ),
    );
  } finally {
    rmSync(spill, { force: true });
  }
}

const sum = (files: string[], bytes: (file: string) => number) => files.reduce((total, it) => total + bytes(it), 0);
const sizeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

function indexReference(host: Host, reference: Omit<IndexRequest, "spill">, spill: string) {
  const { path, fai, layouts } = reference;
  return withProgress(host, "Indexing the reference", undefined, () =>
    host.pool.run(indexReferenceTask, { ...reference, spill }, { bytes: fai || layouts ? 0 : textBytes(path) }),
  );
}

async function matchCallsets(
  request: ScoreRequest,
  concurrency: number,
  read: (set: SetRequest) => Promise<AlleleSet>,
): Promise<Scored> {
  const { options, sharedSample, mustDetect, callsets, regions, confident } = request;
  const { truth_filters, truth_sample, query_filters, af_field, af_bins } = options;
  const sampling = { sample: truth_sample ?? sharedSample, sampleOptional: !truth_sample };
  const truthSide = gather([
    read({ files: request.truth, filters: truth_filters, af_field, af_bins, ...sampling }),
    mustDetect === undefined ? undefined : read({ files: [mustDetect], filters: ["*"] }),
  ]);
  const scoreOne = async (callset: Callset) => {
    const [[truth, required], query, { toRow }] = await gather([
      truthSide,
      read({ files: callset.files, sample: callset.sample, filters: query_filters }),
      // The statistics library loads while the threads read.
      new Promise(setImmediate).then(() => import("./intervals.ts")),
    ]);
    const { counts, truthOutside, queryOutside, truthLeftOut } = compare(request, truth, callset, query);
    const must_detect = required && detect(required, query, callset.detections);
    return {
      truth: reading(truth, truthOutside),
      truthLeftOut,
      summary: { callset: callset.id, ...reading(query, queryOutside), must_detect },
      rows: counts.map((it) => toRow(callset.id, it)),
    };
  };
  const limit = pLimit(concurrency);
  const results = await gather(callsets.map((callset) => limit(scoreOne, callset)));
  return {
    truth: results[0]?.truth,
    left_out: results[0] && regions && confident && leftOut(confident, regions, results[0].truthLeftOut),
    callsets: results.map(({ summary }) => summary),
    rows: results.flatMap(({ rows }) => rows),
  };
}

export function leftOut(confident: Bed, effective: Bed, truth_variants: number | null): LeftOut {
  return { confident_bases: countBases(subtract(confident.regions, effective.regions)), truth_variants };
}

function reading({ records, skipped }: AlleleSet, outside_regions: number): Reading {
  return { records, skipped: { ...skipped, outside_regions } };
}

function compare(request: ScoreRequest, truth: AlleleSet, callset: Callset, query: AlleleSet): Tally {
  const { options, reference, regions, confident, strata } = request;
  // With a reference, every file has been held to its names already.
  if (!reference) failIfAny(contigNameProblems(request, truth, callset, query));
  const scope: Scope = {
    regions: regions?.regions,
    confident: confident?.regions,
    strata: new Map([...strata].map(([name, bed]) => [name, bed.regions])),
  };
  return recording(callset.outcomes, (also) => tally(truth, query, scope, options, also));
}
