import { type Intervals, overlaps } from "../../formats/regions.ts";
import { fractionBins, UNKNOWN_FRACTION, ZYGOSITY_BINS } from "../bins.ts";
import type { VariantKind } from "../kinds.ts";
import type { MatcherTraits } from "../matchers/traits.ts";
import type { MatchingOptions } from "../options.ts";
import { DUPLICATE, STATE, SYMBOLIC, TOO_LARGE, TOO_SMALL, type Variants } from "../reading/variants.ts";
import type { Counts } from "../rows.ts";
import { addInto, CELLS, rowsOf } from "./cells.ts";
import { addRankCounts, type RankCounts } from "./curve.ts";
import { spanEnd } from "./spans.ts";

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
