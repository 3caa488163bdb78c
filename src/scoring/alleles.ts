/**
 * An allele's code. Below `FIRST_LONG` it is one REF letter and one ALT letter, a byte each. From there up it points
 * into a `Spellings`.
 */
export const FIRST_LONG = 0x1_0000;

/** The REF and ALT of alleles that are longer than one base, upper case. It clones between threads. */
export interface Spellings {
  letters: Uint8Array;
  /** For each allele: where its REF starts in `letters`, REF's length, where its ALT starts, and ALT's length. */
  spans: Uint32Array;
}

/** Normalised alleles, each once, contig after contig: by position, and then in the order of `compareAlleles`. */
export interface Columns {
  positions: Int32Array;
  codes: Int32Array;
  /** The allele-fraction bin, counted from 1; 0 for none. */
  bins: Uint8Array;
}

/** Where one contig's alleles lie in `Columns`. */
export type Range = readonly [start: number, end: number];

export const spanOf = (code: number): number => (code - FIRST_LONG) * 4;

export function refLength({ spans }: Spellings, code: number): number {
  return code < FIRST_LONG ? 1 : spans[spanOf(code) + 1]!;
}

export function altLength({ spans }: Spellings, code: number): number {
  return code < FIRST_LONG ? 1 : spans[spanOf(code) + 3]!;
}

export function refLetter({ letters, spans }: Spellings, code: number, index: number): number {
  return code < FIRST_LONG ? code >> 8 : letters[spans[spanOf(code)]! + index]!;
}

export function altLetter({ letters, spans }: Spellings, code: number, index: number): number {
  return code < FIRST_LONG ? code & 0xff : letters[spans[spanOf(code) + 2]! + index]!;
}

/** Orders two alleles at one position, which may come from different sets. Zero when they are the same allele. */
export function compareAlleles(ours: Spellings, a: number, theirs: Spellings, b: number): number {
  if (a < FIRST_LONG || b < FIRST_LONG) return a - b;
  const [refs, alts] = [refLength(ours, a), altLength(ours, a)];
  let order = refs - refLength(theirs, b) || alts - altLength(theirs, b);
  for (let at = 0; order === 0 && at < refs; at++) order = refLetter(ours, a, at) - refLetter(theirs, b, at);
  for (let at = 0; order === 0 && at < alts; at++) order = altLetter(ours, a, at) - altLetter(theirs, b, at);
  return order;
}
