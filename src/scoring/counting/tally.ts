import { type Intervals, overlaps } from "../../formats/regions.ts";
import { fractionBins, RECORD_TYPES, UNKNOWN_FRACTION, ZYGOSITY_BINS } from "../bins.ts";
import type { VariantKind } from "../kinds.ts";
import { BY_ALLELES, MATCHED, OUTCOME, OUTSIDE, TOO_COMPLEX, UNMATCHED } from "../matchers/matcher.ts";
import type { MatcherTraits } from "../matchers/traits.ts";
import type { MatchingOptions } from "../options.ts";
import { DUPLICATE, STATE, SYMBOLIC, TOO_LARGE, TOO_SMALL, type Variants } from "../reading/variants.ts";
import type { Counts } from "../rows.ts";
import { addInto, CELLS, FN, FP_ALLELE, FP_GENOTYPE, QUERY_TP, rowsOf, TP, TYPE_CELLS } from "./cells.ts";
import { addRankCounts, RankCounter, type RankCounts } from "./curve.ts";
import { type ErrorStrata, fractionOf, zygosityOf } from "./error-strata.ts";
import type { Placed } from "./place.ts";
import { spanEnd, spanStart } from "./spans.ts";
import { Stratifier } from "./strata.ts";

/** One contig's part of each BED. Without `regions`, everything is inside. */
export interface ContigRegions {
  regions?: Intervals;
  confident?: Intervals;
  strata: Intervals[];
}

/** What is counted of each side beside the rows. Only the truth has the last two. */
const NO_EXTRAS = {
  outside: 0,
  duplicate: 0,
  byAlleles: 0,
  tooComplex: 0,
  tooSmall: 0,
  tooLarge: 0,
  unscorable: 0,
  leftOut: 0,
};
export type Extras = typeof NO_EXTRAS;

/** The counts of any number of contigs. It is plain data, so that threads can hand theirs over. */
export interface Tally {
  tables: Record<"total" | "own" | "fraction" | "zygosity" | "region", Float64Array>;
  truth: Extras;
  query: Extras;
  ranks: RankCounts;
}

export function emptyTally(kind: VariantKind, options: MatchingOptions, strata: number): Tally {
  const table = (rows: number) => new Float64Array(rows * CELLS);
  const tables = {
    total: table(1),
    own: table(kind.bins(options).names.length),
    fraction: table(fractionBins(options).names.length + 1),
    zygosity: table(ZYGOSITY_BINS.length),
    region: table(strata),
  };
  return { tables, truth: { ...NO_EXTRAS }, query: { ...NO_EXTRAS }, ranks: new Map() };
}

export function addTally(sum: Tally, more: Tally): Tally {
  for (const name of Object.keys(sum.tables) as "total"[]) addInto(sum.tables[name], more.tables[name]);
  for (const side of ["truth", "query"] as const)
    for (const name of Object.keys(NO_EXTRAS) as (keyof Extras)[]) sum[side][name] += more[side][name];
  addRankCounts(sum.ranks, more.ranks);
  return sum;
}

/** Counts each judged record of one side in every stratum that holds it. Returns its errors' stratifications. */
export function countSide(
  tally: Tally,
  placed: Placed,
  name: "truth" | "query",
  scope: ContigRegions,
  kind: VariantKind,
  options: MatchingOptions,
): ErrorStrata | undefined {
  const { variants, outcomes, groups, duplicates } = placed[name];
  const { total, own, fraction, zygosity, region } = tally.tables;
  const extras = tally[name];
  const ofTruth = name === "truth";
  const {
    origins,
    details: { ranks },
  } = placed.query.variants;
  const ranker = ranks.length > 0 ? new RankCounter(tally.ranks, variants.count) : undefined;
  const confident = ofTruth && scope.confident ? kind.inside(scope.confident) : undefined;
  const bins = kind.bins(options);
  const binned = RECORD_TYPES.indexOf(kind.binned);
  const stratifier = scope.strata.length > 0 ? new Stratifier(variants.count) : undefined;
  extras.duplicate += duplicates;
  for (let record = 0; record < outcomes.length; record++) {
    const marks = outcomes[record]!;
    if (marks === 0) continue;
    if (marks & OUTSIDE) {
      extras.outside++;
      if (confident?.(variants, record)) extras.leftOut++;
      continue;
    }
    const outcome = marks & OUTCOME;
    const type = kind.typeOf(variants, record);
    const wrong = ofTruth ? FN : outcome === UNMATCHED ? FP_ALLELE : FP_GENOTYPE;
    const cell = type * TYPE_CELLS + (outcome !== MATCHED ? wrong : ofTruth ? TP : QUERY_TP);
    const genotype = zygosityOf(variants, record);
    total[cell]!++;
    if (type === binned) bins.count(own, CELLS, variants, record, cell);
    if (ofTruth) fraction[fractionOf(variants, record) * CELLS + cell]!++;
    if (genotype >= 0) zygosity[genotype * CELLS + cell]!++;
    if (marks & BY_ALLELES) extras.byAlleles++;
    if (marks & TOO_COMPLEX) extras.tooComplex++;
    if (outcome === MATCHED || !ofTruth)
      ranker?.count(ranks[origins[ofTruth ? placed.weakest[groups[record]!]! : record]!]!, cell);
    if (!stratifier) continue;
    const placer = ofTruth || outcome !== UNMATCHED ? placed.truth.variants : variants;
    const at = placer === variants ? record : placed.anchors[groups[record]!]!;
    stratifier.add(spanStart(placer, at), spanEnd(placer, at), cell);
    if (outcome !== MATCHED) stratifier.markError(record);
  }
  return stratifier?.countInto(region, scope.strata);
}

const UNJUDGED: Record<number, keyof Extras> = {
  [SYMBOLIC]: "unscorable",
  [TOO_SMALL]: "tooSmall",
  [TOO_LARGE]: "tooLarge",
};

/** Counts the entries that have no outcome: those that two files repeat, symbolic ones, and those of the wrong size. */
export function countUnjudged(extras: Extras, entries: Variants, { regions, confident }: ContigRegions): void {
  for (let entry = 0; entry < entries.count; entry++) {
    if (entries.counts(entry)) continue;
    const state = entries.flags[entry]! & STATE;
    if (state === DUPLICATE) extras.duplicate++;
    const count = UNJUDGED[state];
    if (!count) continue;
    const [start, end] = [entries.positions[entry]! - 1, spanEnd(entries, entry)];
    if (!regions || overlaps(regions, start, end)) extras[count]++;
    else if (state !== SYMBOLIC) extras.outside++;
    else if (overlaps(confident, start, end)) extras.leftOut++;
  }
}

export function talliedRows(
  { tables }: Tally,
  options: MatchingOptions,
  strata: string[],
  { kind, countsRecords }: MatcherTraits,
): Counts[] {
  const { types } = kind;
  const fractions = rowsOf(tables.fraction, [UNKNOWN_FRACTION, ...fractionBins(options).names], false, types);
  const recallOnly = fractions.map((counts) => ({ ...counts, fp: null }));
  const unknown = recallOnly.splice(0, types.length);
  return [
    ...rowsOf(tables.total, ["all"], countsRecords, [...new Set([...types, "all" as const])]),
    ...rowsOf(tables.own, kind.bins(options).names, countsRecords, [kind.binned]),
    ...rowsOf(tables.zygosity, countsRecords ? ZYGOSITY_BINS : [], countsRecords, types),
    ...recallOnly,
    ...(options.af_field && unknown.some(({ tp, fn }) => tp + fn > 0) ? unknown : []),
    ...rowsOf(tables.region, strata, countsRecords, types),
  ];
}
