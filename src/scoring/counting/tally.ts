import { type Intervals, overlaps } from "../../formats/regions.ts";
import { type Bins, fractionBins, sizeBins, UNKNOWN_FRACTION, VARIANT_TYPES, ZYGOSITY_BINS } from "../bins.ts";
import { BY_ALLELES, MATCHED, OUTCOME, OUTSIDE, TOO_COMPLEX, UNMATCHED } from "../matchers/matcher.ts";
import type { MatchingOptions } from "../options.ts";
import { spell, statedSize } from "../reading/spellings.ts";
import { BIN_SHIFT, DUPLICATE, HET, STATE, SYMBOLIC, type Variants, ZYGOSITY } from "../reading/variants.ts";
import type { Counts } from "../rows.ts";
import { addInto, CELLS, FN, FP_ALLELE, FP_GENOTYPE, INDEL, QUERY_TP, rowsOf, TP } from "./cells.ts";
import { addRankCounts, RankCounter, type RankCounts } from "./curve.ts";
import type { Placed } from "./place.ts";
import { indelSize, Sweep, spanEnd, spanStart } from "./spans.ts";
import { Stratifier } from "./strata.ts";

/** One contig's part of each BED. Without `regions`, everything is inside. */
export interface ContigRegions {
  regions?: Intervals;
  confident?: Intervals;
  strata: Intervals[];
}

/** What is counted of each side beside the rows. Only the truth has the last two. */
const NO_EXTRAS = { outside: 0, duplicate: 0, byAlleles: 0, tooComplex: 0, unscorable: 0, leftOut: 0 };
export type Extras = typeof NO_EXTRAS;

/** The counts of any number of contigs. It is plain data, so that threads can hand theirs over. */
export interface Tally {
  tables: Record<"total" | "size" | "fraction" | "zygosity" | "region", Float64Array>;
  truth: Extras;
  query: Extras;
  ranks: RankCounts;
}

export function emptyTally(options: MatchingOptions, strata: number): Tally {
  const table = (rows: number) => new Float64Array(rows * CELLS);
  const tables = {
    total: table(1),
    size: table(sizeBins(options).names.length),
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

/** Counts each judged record of one side in every stratum that holds it. */
export function countSide(
  tally: Tally,
  placed: Placed,
  name: "truth" | "query",
  scope: ContigRegions,
  sizes: Bins,
): void {
  const { variants, outcomes, groups, duplicates } = placed[name];
  const { total, size: bySize, fraction, zygosity, region } = tally.tables;
  const extras = tally[name];
  const ofTruth = name === "truth";
  const {
    origins,
    details: { ranks },
  } = placed.query.variants;
  const ranker = ranks.length > 0 ? new RankCounter(tally.ranks) : undefined;
  const confident = ofTruth && scope.confident ? new Sweep(scope.confident) : undefined;
  const stratifier = scope.strata.length > 0 && new Stratifier(variants.count);
  extras.duplicate += duplicates;
  for (let record = 0; record < outcomes.length; record++) {
    const marks = outcomes[record]!;
    if (marks === 0) continue;
    if (marks & OUTSIDE) {
      extras.outside++;
      if (confident?.overlaps(variants, record)) extras.leftOut++;
      continue;
    }
    const outcome = marks & OUTCOME;
    const size = indelSize(variants, record);
    const wrong = ofTruth ? FN : outcome === UNMATCHED ? FP_ALLELE : FP_GENOTYPE;
    const cell = (size > 0 ? INDEL : 0) + (outcome !== MATCHED ? wrong : ofTruth ? TP : QUERY_TP);
    const flags = variants.flags[record]!;
    total[cell]!++;
    if (size > 0) bySize[sizes.indexOf(size) * CELLS + cell]!++;
    if (ofTruth) fraction[fractionOf(variants, record) * CELLS + cell]!++;
    if (flags & ZYGOSITY) zygosity[(flags & HET ? 0 : CELLS) + cell]!++;
    if (marks & BY_ALLELES) extras.byAlleles++;
    if (marks & TOO_COMPLEX) extras.tooComplex++;
    if (outcome === MATCHED || !ofTruth)
      ranker?.count(ranks[origins[ofTruth ? placed.weakest[groups[record]!]! : record]!]!, cell);
    if (!stratifier) continue;
    const placer = ofTruth || outcome !== UNMATCHED ? placed.truth.variants : variants;
    const at = placer === variants ? record : placed.anchors[groups[record]!]!;
    stratifier.add(spanStart(placer, at), spanEnd(placer, at), cell);
  }
  if (stratifier) stratifier.countInto(region, scope.strata);
}

/** The allele-fraction bin of the record's first allele that counts. */
function fractionOf(variants: Variants, record: number): number {
  let entry = record;
  while (!variants.counts(entry)) entry++;
  return variants.flags[entry]! >> BIN_SHIFT;
}

/** Counts the entries that no matcher was given: those that two files repeat, and symbolic ones. */
export function countUnjudged(extras: Extras, read: Variants, { regions, confident }: ContigRegions): void {
  for (let entry = 0; entry < read.count; entry++) {
    const state = read.flags[entry]! & STATE;
    if (state === DUPLICATE) extras.duplicate++;
    if (state !== SYMBOLIC) continue;
    const code = read.codes[entry]!;
    const [ref, alt] = spell(read.spellings, code);
    const start = read.positions[entry]! - 1;
    const end = start + ref.length + (alt.startsWith("<INS") ? 0 : statedSize(read.spellings, code));
    if (!regions || overlaps(regions, start, end)) extras.unscorable++;
    else if (overlaps(confident, start, end)) extras.leftOut++;
  }
}

export function talliedRows(
  { tables }: Tally,
  options: MatchingOptions,
  strata: string[],
  countsRecords: boolean,
): Counts[] {
  const fractions = rowsOf(tables.fraction, [UNKNOWN_FRACTION, ...fractionBins(options).names], false);
  const recallOnly = fractions.map((counts) => ({ ...counts, fp: null }));
  const unknown = recallOnly.splice(0, VARIANT_TYPES.length);
  return [
    ...rowsOf(tables.total, ["all"], countsRecords),
    ...rowsOf(tables.size, sizeBins(options).names, countsRecords, ["indel"]),
    ...rowsOf(tables.zygosity, countsRecords ? ZYGOSITY_BINS : [], countsRecords),
    ...recallOnly,
    ...(options.af_field && unknown.some(({ tp, fn }) => tp + fn > 0) ? unknown : []),
    ...rowsOf(tables.region, strata, countsRecords),
  ];
}
