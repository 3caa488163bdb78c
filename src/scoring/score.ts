import { randomUUID } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Host, withProgress } from "../core/host.ts";
import { fail, failIfAny, gather } from "../core/problems.ts";
import type { Bed } from "../formats/bed.ts";
import { textBytes } from "../formats/chunks.ts";
import { indexReferenceTask, type ReferenceIndex } from "../formats/reference-index.ts";
import { countBases, subtract } from "../formats/regions.ts";
import { type AlleleSet, alleleSetTask, type SetRequest } from "./allele-set.ts";
import { UNKNOWN_FRACTION } from "./bins.ts";
import { problem } from "./codes.ts";
import { contigNameProblems, regionProblems } from "./contigs.ts";
import { FN, FP, matchAlleles, type Visit } from "./match.ts";
import { writeOutcomes } from "./outcomes.ts";
import type { Callset, ScoreRequest } from "./request.ts";
import type { CallsetSummary, LeftOut, Reading, Scores } from "./scores.ts";
import { type Scope, type Tally, tally } from "./tally.ts";

export type Scored = Pick<Scores, "rows" | "truth" | "left_out" | "callsets">;

interface Benchmark {
  request: ScoreRequest;
  reference?: ReferenceIndex;
  truth: AlleleSet;
}

/** Matches each callset's alleles with the truth's. One callset is in memory at a time. */
export async function scoreCallsets(host: Host, request: ScoreRequest): Promise<Scored> {
  const spill = join(request.scratch, `benchlock-reference-${randomUUID()}.fa`);
  try {
    const reference = request.reference && (await indexReference(host, request.reference, spill));
    failIfAny(regionProblems(request, reference));
    const files = [...request.truth, ...request.callsets.flatMap(({ files }) => files)];
    return await withProgress(host, "Matching alleles", sum(files, sizeOf), (advance) =>
      matchCallsets(request, reference, (set) =>
        host.pool.run(alleleSetTask, { ...set, reference }, { bytes: sum(set.files, textBytes), advance }),
      ),
    );
  } finally {
    rmSync(spill, { force: true });
  }
}

const sum = (files: string[], bytes: (file: string) => number) => files.reduce((total, it) => total + bytes(it), 0);
const sizeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

function indexReference(host: Host, { path, fai }: { path: string; fai?: string }, spill: string) {
  return withProgress(host, "Indexing the reference", undefined, () =>
    host.pool.run(indexReferenceTask, { path, fai, spill }, { bytes: fai ? 0 : textBytes(path) }),
  );
}

async function matchCallsets(
  request: ScoreRequest,
  reference: ReferenceIndex | undefined,
  read: (set: SetRequest) => Promise<AlleleSet>,
): Promise<Scored> {
  const { options, sharedSample, mustDetect, callsets, regions, confident } = request;
  const { truth_filters, truth_sample, query_filters, af_field, af_bins } = options;
  const sampling = { sample: truth_sample ?? sharedSample, sampleOptional: !truth_sample };
  const truthSide = gather([
    read({ files: request.truth, filters: truth_filters, af_field, af_bins, ...sampling }),
    mustDetect === undefined ? undefined : read({ files: [mustDetect], filters: ["*"] }),
  ]);
  const scored: Scored = { truth: undefined, left_out: undefined, callsets: [], rows: [] };
  for (const callset of callsets) {
    const [[truth, required], query, { toRow }] = await gather([
      truthSide,
      read({ files: callset.files, sample: callset.sample, filters: query_filters }),
      // The statistics library loads while the threads read.
      new Promise(setImmediate).then(() => import("./intervals.ts")),
    ]);
    const { counts, truthOutside, queryOutside, truthLeftOut } = compare({ request, reference, truth }, callset, query);
    scored.rows.push(...counts.map((it) => toRow(callset.id, it)));
    scored.truth = reading(truth, truthOutside);
    scored.left_out = regions && confident && leftOut(confident, regions, truthLeftOut);
    const must_detect = required && detect(required, query, callset);
    scored.callsets.push({ callset: callset.id, ...reading(query, queryOutside), must_detect });
  }
  return scored;
}

export function leftOut(confident: Bed, effective: Bed, truth_variants: number | null): LeftOut {
  return { confident_bases: countBases(subtract(confident.regions, effective.regions)), truth_variants };
}

function reading({ records, skipped }: AlleleSet, outside_regions: number): Reading {
  return { records, skipped: { ...skipped, outside_regions } };
}

function recording<Result>(path: string | undefined, work: (also?: (contig: string) => Visit) => Result): Result {
  return path === undefined ? work() : writeOutcomes(path, work);
}

function compare({ request, truth, reference }: Benchmark, callset: Callset, query: AlleleSet): Tally {
  const { options, regions, confident, strata } = request;
  // With a reference, every file has been held to its names already.
  if (!reference) failIfAny(contigNameProblems(request, truth, callset, query));
  const scope: Scope = {
    regions: regions?.regions,
    confident: confident?.regions,
    strata: new Map([...strata].map(([name, bed]) => [name, bed.regions])),
  };
  const result = recording(callset.outcomes, (also) => tally(truth, query, scope, options, also));
  const truths = (stratum: string) => {
    const counts = result.counts.find((it) => it.type === "all" && it.stratum === stratum);
    return counts && counts.tp + counts.fn;
  };
  if (truths(UNKNOWN_FRACTION) === truths("all")) {
    const details = { file: request.truth[0], hint: "Check the field's name in the truth's header." };
    fail(problem("allele_fraction_absent", `No truth variant has ${options.af_field}.`, details));
  }
  return result;
}

/** A listed variant is detected when the callset has it, inside the regions or not. One that cannot be matched is missed. */
function detect(required: AlleleSet, query: AlleleSet, { detections }: Callset): CallsetSummary["must_detect"] {
  const unmatchable = required.skipped.symbolic + required.skipped.no_variant;
  const found = { listed: unmatchable, missed: unmatchable };
  recording(detections, (also) =>
    matchAlleles(required, query, (contig) => {
      const visit = also?.(contig);
      return (outcome, position, spellings, code) => {
        if (outcome === FP) return;
        found.listed++;
        if (outcome === FN) found.missed++;
        visit?.(outcome, position, spellings, code, 0);
      };
    }),
  );
  return found;
}
