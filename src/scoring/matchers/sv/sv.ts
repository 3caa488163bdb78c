import type { Bases } from "../../reading/bases.ts";
import { N } from "../../reading/letters.ts";
import { type Shape, shapeOf } from "../../reading/shapes.ts";
import { altLength, lettersAt, refLength, spell } from "../../reading/spellings.ts";
import type { Variants } from "../../reading/variants.ts";
import type { Rules } from "./rules.ts";

const COMPLEMENT = new Uint8Array(256).fill(N);
for (const [base, partner] of ["AT", "TA", "CG", "GC"].map((pair) => Buffer.from(pair))) COMPLEMENT[base!] = partner!;

/** One allele as the rules see it. It lies from `start` to `end`, zero-based and half-open, with its padding base. */
export interface Sv extends Shape {
  /** Its index in the list that it was made of. */
  entry: number;
  start: number;
  /** `end`, except that a duplication which is spelt out from the reference lies where its copy is inserted. */
  stop: number;
  /** Only a breakend has one. */
  alt?: string;
  /** The bases that it removes or adds, where they are known. */
  sequence?: () => Uint8Array;
}

export function svsOf(variants: Variants, rules: Rules, bases?: Bases): Sv[] {
  return Array.from({ length: variants.count }, (_, entry) => svOf(variants, entry, rules, bases));
}

function svOf(read: Variants, entry: number, rules: Rules, bases?: Bases): Sv {
  const { type, size, end, cipos, ciend } = shapeOf(read, entry);
  const start = read.positions[entry]! - 1;
  const sv: Sv = { type, size, end, cipos, ciend, entry, start, stop: end, alt: undefined, sequence: undefined };
  const [code, { spellings }] = [read.codes[entry]!, read];
  const ref = lettersAt(spellings, code);
  const alt = ref + refLength(spellings, code);
  const [from, to] = type === "DEL" ? [ref, alt] : [alt, alt + altLength(spellings, code)];
  if (type === "BND") sv.alt = spell(spellings, code)[1];
  else if (spellings.letters[alt] !== "<".charCodeAt(0)) sv.sequence = () => spellings.letters.subarray(from, to);
  else if (bases && isInReference(sv, rules, bases)) {
    let sequence: Uint8Array | undefined;
    sv.sequence = () => (sequence ??= fromReference(sv, bases));
    if (type === "DUP") sv.stop = start + 1;
  }
  return sv;
}

function isInReference({ type, size, start }: Sv, { max_resolve, no_dup_to_ins }: Rules, { length }: Bases): boolean {
  const copied = type === "DEL" || type === "INV" || (type === "DUP" && !no_dup_to_ins);
  return copied && size <= max_resolve && start >= 0 && start < length;
}

function fromReference({ type, start, end }: Sv, bases: Bases): Uint8Array {
  const sequence = Buffer.allocUnsafe(Math.min(end, bases.length) - start);
  for (let at = 0; at < sequence.length; at++) sequence[at] = bases.at(start + at);
  return type === "INV" ? sequence.reverse().map((base) => COMPLEMENT[base]!) : sequence;
}

/** A breakend has no size, and no limit applies to it. */
export const isTooSmall = ({ type, size }: Shape, { sizemin }: Rules): boolean => type !== "BND" && size < sizemin;
