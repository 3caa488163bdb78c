import { withRoom } from "./growth.ts";

/**
 * An allele's code. Below `FIRST_LONG` it is one REF letter and one ALT letter, a byte each. From there up it points
 * into a `Spellings`.
 */
export const FIRST_LONG = 0x1_0000;

/** The REF and ALT of alleles that are longer than one base. */
export interface Spellings {
  letters: Uint8Array;
  /** For each allele: where its REF starts in `letters`, the lengths of REF and the ALT after it, its reach, INFO's length. */
  spans: Uint32Array;
}

const SPAN = 5;
const spanOf = (code: number): number => (code - FIRST_LONG) * SPAN;

export function refLength({ spans }: Spellings, code: number): number {
  return code < FIRST_LONG ? 1 : spans[spanOf(code) + 1]!;
}

export function altLength({ spans }: Spellings, code: number): number {
  return code < FIRST_LONG ? 1 : spans[spanOf(code) + 2]!;
}

/** How many bases beyond REF an allele's record says it affects, which its letters do not show. */
export function reach({ spans }: Spellings, code: number): number {
  return code < FIRST_LONG ? 0 : spans[spanOf(code) + 3]!;
}

/** A structural variant's letters end with its INFO, since two with the same REF and ALT may differ in that alone. */
export function infoLength({ spans }: Spellings, code: number): number {
  return code < FIRST_LONG ? 0 : spans[spanOf(code) + 4]!;
}

export function infoOf(spellings: Spellings, code: number): string {
  const length = infoLength(spellings, code);
  if (length === 0) return "";
  const { buffer, byteOffset } = spellings.letters;
  const start = lettersAt(spellings, code) + refLength(spellings, code) + altLength(spellings, code);
  return Buffer.from(buffer, byteOffset + start, length).toString("latin1");
}

/** Where a long allele's letters start: REF's, and then ALT's. */
export function lettersAt({ spans }: Spellings, code: number): number {
  return spans[spanOf(code)]!;
}

export function refLetter({ letters, spans }: Spellings, code: number, index: number): number {
  return code < FIRST_LONG ? code >> 8 : letters[spans[spanOf(code)]! + index]!;
}

export function altLetter({ letters, spans }: Spellings, code: number, index: number): number {
  return code < FIRST_LONG ? code & 0xff : letters[spans[spanOf(code)]! + spans[spanOf(code) + 1]! + index]!;
}

/** REF and ALT as text, for the few places that can afford strings. */
export function spell(spellings: Spellings, code: number): [ref: string, alt: string] {
  if (code < FIRST_LONG) return [String.fromCharCode(code >> 8), String.fromCharCode(code & 0xff)];
  const { buffer, byteOffset } = spellings.letters;
  const refs = refLength(spellings, code);
  const text = Buffer.from(buffer, byteOffset + lettersAt(spellings, code), refs + altLength(spellings, code));
  return [text.toString("latin1", 0, refs), text.toString("latin1", refs)];
}

/** Orders two alleles at one position, which may come from different sets. Zero when they are the same allele. */
export function compareAlleles(ours: Spellings, a: number, theirs: Spellings, b: number): number {
  if (a < FIRST_LONG || b < FIRST_LONG) return a - b;
  const refs = refLength(ours, a);
  const alts = altLength(ours, a);
  const first = lettersAt(ours, a);
  const second = lettersAt(theirs, b);
  const info = infoLength(ours, a);
  let order = refs - refLength(theirs, b) || alts - altLength(theirs, b) || info - infoLength(theirs, b);
  for (let at = 0; order === 0 && at < refs + alts + info; at++)
    order = ours.letters[first + at]! - theirs.letters[second + at]!;
  return order;
}

/** Gives long alleles their codes. */
export class Speller implements Spellings {
  letters: Uint8Array = new Uint8Array(64);
  spans: Uint32Array = new Uint32Array(4 * SPAN);
  letterCount = 0;
  spanCount = 0;

  /** Makes room for an allele, whose letters the caller then writes from `lettersAt` on. */
  reserve(refs: number, alts: number, reached = 0, info = 0): number {
    const at = this.spanCount;
    if (at + SPAN > this.spans.length) this.spans = withRoom(this.spans, at + SPAN);
    const { spans } = this;
    spans[at] = this.letterCount;
    spans[at + 1] = refs;
    spans[at + 2] = alts;
    spans[at + 3] = reached;
    spans[at + 4] = info;
    this.spanCount += SPAN;
    this.letterCount += refs + alts + info;
    if (this.letterCount > this.letters.length) this.letters = withRoom(this.letters, this.letterCount);
    return FIRST_LONG + at / SPAN;
  }
}
