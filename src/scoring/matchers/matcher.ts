import type { Intervals } from "../../formats/regions.ts";
import type { MatchingOptions } from "../options.ts";
import type { Explanation } from "../outcomes/reasons.ts";
import type { Bases } from "../reading/bases.ts";
import type { NeedsBases } from "../reading/ref-check.ts";
import type { Variants } from "../reading/variants.ts";

/** A record's outcome. It is 0 for one that was not judged. */
export const OUTCOME = 0b11;
export const MATCHED = 1;
export const WRONG_GENOTYPE = 2;
export const UNMATCHED = 3;

/** Beside an outcome: the record has no genotype of one or two alleles, so only its alleles were compared. */
export const BY_ALLELES = 1 << 2;
/** It lies in a region with too many phasings to try, and the other side has no identical record. */
export const TOO_COMPLEX = 1 << 3;
/** It is outside the regions. `place` sets this on whatever does not overlap them. */
export const OUTSIDE = 1 << 4;

/** Both sides of one contig, in order of position, with each REF checked where there is a reference. */
export interface Contig {
  name: string;
  truth: Variants;
  query: Variants;
  bases?: Bases;
  /** For a matcher that lets only the records inside them match. It marks the others as unmatched and `OUTSIDE`. */
  regions?: Intervals;
  /** The two sets are the same throughout, as when a file is compared with itself. */
  twins?: boolean;
}

/** One side's records as the matcher counts them, and what became of each. */
export interface Side {
  variants: Variants;
  /** By the index of a record's first entry, as `groups` is. */
  outcomes: Uint8Array;
  /** Records of both sides that stand for each other share a number. */
  groups: Int32Array;
  /** Alleles that were there already, in another spelling or not. */
  duplicates: number;
  /** Alleles that are in no row for their size, each with the state `TOO_SMALL` or `TOO_LARGE`. */
  beyondLimits?: Variants;
}

export interface Matching {
  truth: Side;
  query: Side;
  groupCount: number;
  /** Where the matcher could not try everything, zero-based and half-open. */
  tooComplex: [start: number, end: number][];
  /** From a matcher that weighs candidates, and so knows best why a record has its outcome. */
  explain?(side: "truth" | "query"): Explanation;
}

/** Decides when a call equals the truth. Reading, regions, rows and outcome files are the same for every matcher. */
export interface Matcher {
  match(contig: Contig, options: MatchingOptions): Matching;
  /** Like `match`, for a truth that is a list of variants to be found, and no whole genome. */
  detect(contig: Contig, options: MatchingOptions): Matching;
  /** Without it, the bases around every allele are read ahead. Any others are still read when asked for. */
  needsBases?: NeedsBases;
  /** All that a callset's scores depend on, in one order. */
  essence(variants: Variants): Variants;
}

export function unjudged(variants: Variants, duplicates = 0): Side {
  return { variants, outcomes: new Uint8Array(variants.count), groups: new Int32Array(variants.count), duplicates };
}
