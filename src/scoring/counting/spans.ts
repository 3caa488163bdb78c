import { covers, type Intervals } from "../../formats/regions.ts";
import { shapeOf } from "../reading/shapes.ts";
import { altLength, FIRST_LONG, reach, refLength } from "../reading/spellings.ts";
import { PADDED, type Variants } from "../reading/variants.ts";

/** Where a record lies, zero-based and half-open: its REF, less any padding. An insertion lies between two bases. */
export function spanStart({ positions, flags }: Variants, record: number): number {
  return positions[record]! - (flags[record]! & PADDED ? 0 : 1);
}

export function spanEnd({ positions, codes, spellings }: Variants, record: number): number {
  return positions[record]! - 1 + refLength(spellings, codes[record]!) + reach(spellings, codes[record]!);
}

/** Whether one interval holds all of a structural variant, its padding base, and the base after an insertion. */
export function liesWithin(intervals: Intervals, variants: Variants, record: number): boolean {
  const { type, end } = shapeOf(variants, record);
  return covers(intervals, Math.max(0, variants.positions[record]! - 1), type === "INS" ? end + 1 : end);
}

/** The most bases that an allele of the record adds or removes; 0 when all are substitutions, as in a SNV. */
export function indelSize(variants: Variants, record: number): number {
  const { spellings, codes } = variants;
  let size = 0;
  for (let entry = record, end = variants.recordEnd(record); entry < end; entry++)
    if (codes[entry]! >= FIRST_LONG && variants.counts(entry))
      size = Math.max(size, Math.abs(refLength(spellings, codes[entry]!) - altLength(spellings, codes[entry]!)));
  return size;
}

/** Tells whether records overlap one contig's intervals. It only moves forward, so positions must not fall. */
export class Sweep {
  readonly #intervals: Intervals;
  #at = 0;

  constructor(intervals: Intervals) {
    this.#intervals = intervals;
  }

  overlaps(variants: Variants, record: number): boolean {
    const intervals = this.#intervals;
    while (this.#at < intervals.length && intervals[this.#at + 1]! < variants.positions[record]!) this.#at += 2;
    let at = this.#at;
    if (at < intervals.length && intervals[at + 1]! <= spanStart(variants, record)) at += 2;
    return at < intervals.length && intervals[at]! < spanEnd(variants, record);
  }
}
