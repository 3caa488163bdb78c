import type { Bases } from "../../reading/bases.ts";
import { orderByPosition } from "../../reading/order.ts";
import { altLength, altLetter, compareAlleles, FIRST_LONG, refLength, refLetter } from "../../reading/spellings.ts";
import { BIN_SHIFT, LATER_ALT, PADDED, type Variants } from "../../reading/variants.ts";
import { type Side, unjudged } from "../matcher.ts";
import { IndelAligner } from "./align.ts";

/** Each allele that counts as a record of its own, normalised and once: by position, and then by `compareAlleles`. */
export function distinctAlleles(read: Variants, bases?: Bases): Side {
  const alleles = read.derive();
  normalise(read, alleles, new IndelAligner(read.spellings, bases));
  const order = orderByPosition(alleles.positions, alleles.count);
  const distinct = alleles.pick(order.subarray(0, dropDuplicates(alleles, order)));
  return unjudged(distinct, alleles.count - distinct.count);
}

function normalise(read: Variants, alleles: Variants, aligner: IndelAligner): void {
  for (let entry = 0; entry < read.count; entry++) {
    if (!read.counts(entry)) continue;
    const { spellings } = read;
    const position = read.positions[entry]!;
    const code = read.codes[entry]!;
    const origin = read.origins[entry]!;
    const own = read.flags[entry]! & ~(LATER_ALT | PADDED);
    const refs = refLength(spellings, code);
    if (code < FIRST_LONG) alleles.add(position, code, own, origin);
    else if (refs !== altLength(spellings, code)) {
      const aligned = aligner.align(position, code);
      alleles.add(aligner.position, aligned, own, origin);
    } else {
      for (let at = 0; at < refs; at++) {
        const ref = refLetter(spellings, code, at);
        const alt = altLetter(spellings, code, at);
        if (ref !== alt) alleles.add(position + at, (ref << 8) | alt, own, origin);
      }
    }
  }
}

/** Closes `order` up over the duplicates, and returns how many alleles are left at its start. */
function dropDuplicates(alleles: Variants, order: Int32Array): number {
  let kept = 0;
  for (let first = 0, end = 1; first < order.length; first = end++) {
    while (end < order.length && alleles.positions[order[end]!] === alleles.positions[order[first]!]) end++;
    if (end - first === 1) order[kept++] = order[first]!;
    else kept = keepDistinct(alleles, order.subarray(first, end), order, kept);
  }
  return kept;
}

/**
 * Writes the distinct alleles of one position to `order` from `start` on, and returns where they end. Of duplicates,
 * the one in the lowest allele-fraction bin stays, and then the best ranked, so that the records' order decides nothing.
 */
function keepDistinct(alleles: Variants, entries: Int32Array, order: Int32Array, start: number): number {
  const { codes, flags, origins, spellings, details } = alleles;
  const compare = (a: number, b: number) => compareAlleles(spellings, codes[a]!, spellings, codes[b]!);
  const bin = (entry: number) => flags[entry]! >> BIN_SHIFT || 255;
  const rank = (entry: number) => details.ranks[origins[entry]!] || 0;
  let end = start;
  for (const entry of entries.sort((a, b) => compare(a, b) || bin(a) - bin(b) || rank(b) - rank(a)))
    if (end === start || compare(order[end - 1]!, entry) !== 0) order[end++] = entry;
  return end;
}
