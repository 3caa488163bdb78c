import type { Task } from "../core/pool.ts";
import { bgzfBlocks } from "../formats/bgzf-writer.ts";
import { Reference } from "../formats/reference.ts";
import type { ReferenceIndex } from "../formats/reference-index.ts";
import { overlaps } from "../formats/regions.ts";
import { errorStrata } from "./counting/error-strata.ts";
import { type Placed, place } from "./counting/place.ts";
import { countSide } from "./counting/side-counter.ts";
import { type ContigRegions, countUnjudged, emptyTally, type Tally } from "./counting/tally.ts";
import { MATCHERS } from "./matchers/index.ts";
import { type Contig, MATCHED, OUTCOME } from "./matchers/matcher.ts";
import { kindOf, MATCHER_TRAITS } from "./matchers/traits.ts";
import type { MatcherName, MatchingOptions } from "./options.ts";
import { writeAnnotated } from "./outcomes/annotated-vcf.ts";
import { explain } from "./outcomes/explain.ts";
import { mapFiles } from "./outcomes/files.ts";
import { LineWriter } from "./outcomes/line-writer.ts";
import { writeTable } from "./outcomes/table.ts";
import { Bases } from "./reading/bases.ts";
import { gatherContig, type Piece } from "./reading/blocks.ts";
import { nearTo } from "./reading/nearby.ts";
import { type Contradictions, RefCheck } from "./reading/ref-check.ts";
import { Variants } from "./reading/variants.ts";
import type { OutcomeFiles } from "./request.ts";

/** No repeat that a caller can resolve moves a call further than this from the listed variant that it spells. */
const DETECTION_DISTANCE = 100_000;

export const SETS = ["truth", "query", "required"] as const;
export type SetName = (typeof SETS)[number];

/** Some contigs of one callset: a thread's share of the matching. */
export interface Share {
  matcher: MatcherName;
  options: MatchingOptions;
  twins: boolean;
  reference?: ReferenceIndex;
  strata: number;
  contigs: ({ name: string } & Partial<Record<SetName, Piece[]>> & ContigRegions)[];
  files: OutcomeFiles;
}

export interface ShareResult {
  tally: Tally;
  detection: { listed: number; missed: number };
  /** As `contig:start-end`. */
  tooComplex: string[];
  /** With any of these, the rest is not to be used. */
  contradictions: Record<SetName, Contradictions>;
}

export const matchContigsTask: Task<Share, ShareResult> = {
  name: "match-contigs",
  run(share) {
    const reference = share.reference && new Reference(share.reference);
    const writers = mapFiles(
      share.files,
      (path, kind) => new LineWriter(path, kind === "annotated" ? bgzfBlocks : undefined),
    );
    const result: ShareResult = {
      tally: emptyTally(kindOf(share.matcher), share.options, share.strata),
      detection: { listed: 0, missed: 0 },
      tooComplex: [],
      contradictions: { truth: new Map(), query: new Map(), required: new Map() },
    };
    try {
      for (const contig of share.contigs) matchContig(share, contig, reference, writers, result);
      return result;
    } finally {
      reference?.close();
      for (const writer of Object.values(writers)) writer.close();
    }
  },
};

type Writers = { [Kind in keyof OutcomeFiles]: LineWriter };

function matchContig(
  share: Share,
  part: Share["contigs"][number],
  reference: Reference | undefined,
  writers: Writers,
  result: ShareResult,
): void {
  const { options, twins } = share;
  const { tally, contradictions } = result;
  const matcher = MATCHERS[share.matcher];
  const { kind, countsRecords, keepsRecords, comparesGenotypes } = MATCHER_TRAITS[share.matcher];
  // Only calls have ranks, and code that was first compiled without them is compiled again.
  const [query, truth] = [gatherContig(part.query), gatherContig(part.truth)];
  const required = part.required && gatherContig(part.required);
  reference?.select(part.name);
  const bases = reference && new Bases(reference);
  if (reference && bases) {
    const refs = new RefCheck(part.name, reference, bases, matcher.needsBases);
    refs.run(truth, contradictions.truth, query, contradictions.query);
    if (required) refs.run(required, contradictions.required, new Variants(0), new Map());
    if (SETS.some((set) => contradictions[set].size > 0)) return;
  }
  const explained = (contig: Contig, placed: Placed) =>
    [explain(matcher, contig, placed, "truth"), explain(matcher, contig, placed, "query")] as const;

  const contig = { name: part.name, truth, query, bases, regions: part.regions, twins };
  const placed = place(matcher.match(contig, options), part.regions);
  const count = (side: "truth" | "query") => {
    const stratifications = countSide(tally, placed, side, part, kind, options);
    countUnjudged(tally[side], contig[side], part);
    const { beyondLimits } = placed[side];
    if (beyondLimits) countUnjudged(tally[side], beyondLimits, part);
    return errorStrata(placed[side].variants, side, { kind, countsRecords }, options, stratifications);
  };
  const strata = { truth: count("truth"), query: count("query") };
  for (const [start, end] of placed.tooComplex)
    if (!part.regions || overlaps(part.regions, start - 1, end + 1))
      result.tooComplex.push(`${part.name}:${start + 1}-${end}`);
  if (writers.outcomes || writers.annotated) {
    const sides = explained(contig, placed);
    const lines = {
      kind,
      countsRecords,
      keepsRecords,
      comparesGenotypes: comparesGenotypes(options),
      falseCalls: true,
      strata,
    };
    if (writers.outcomes) writeTable(writers.outcomes, part.name, ...sides, lines);
    if (writers.annotated) writeAnnotated(writers.annotated, part.name, ...sides, lines);
  }

  if (!required) return;
  const listed = { name: part.name, truth: required, query: callsNear(query, required), bases };
  const detected = place(matcher.detect(listed, options));
  const judged = detected.truth.outcomes.filter(Boolean);
  result.detection.listed += judged.length;
  result.detection.missed += judged.filter((marks) => (marks & OUTCOME) !== MATCHED).length;
  if (writers.detections)
    writeTable(writers.detections, part.name, ...explained(listed, detected), {
      kind,
      countsRecords: false,
      falseCalls: false,
    });
}

function callsNear(query: Variants, required: Variants): Variants {
  const near = query.derive(0);
  const isNear = nearTo(required, DETECTION_DISTANCE, query);
  for (let record = 0, end = 0; record < query.count; record = end) {
    end = query.recordEnd(record);
    if (isNear(record)) for (let entry = record; entry < end; entry++) near.copy(query, entry);
  }
  return near;
}
