import type { Bases } from "../../reading/bases.ts";
import { orderByPosition } from "../../reading/order.ts";
import { altLength, altLetter, compareAlleles, FIRST_LONG, refLength, refLetter } from "../../reading/spellings.ts";
import { BIN_SHIFT, LATER_ALT, PADDED, type Variants } from "../../reading/variants.ts";
import { type Side, unjudged } from "../matcher.ts";
import { IndelAligner } from "./align.ts";

/** Each allele that counts as a record of its own, normalised and once: by position, and then by `compareAlleles`. */
export function distinctAlleles(read: Variants, bases?: Bases): Side {
  const { positions, codes, flags, origins, spellings } = read;
  const alleles = read.derive();
  const aligner = new IndelAligner(spellings, bases);
  for (let entry = 0; entry < read.count; entry++) {
    if (!read.counts(entry)) continue;
    const position = positions[entry]!;
    const code = codes[entry]!;
    const origin = origins[entry]!;
    const own = flags[entry]! & ~(LATER_ALT | PADDED);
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
  const distinct = keepDistinct(alleles);
  return unjudged(distinct, alleles.count - distinct.count);
}

/**
 * Of duplicates, the one in the lowest allele-fraction bin stays, and then the best ranked, so that the order of
 * records decides nothing.
 */
function keepDistinct(alleles: Variants): Variants {
  const { positions, codes, flags, origins, spellings, details, count } = alleles;
  const kept = alleles.derive();
  const order = orderByPosition(positions, count);
  const compare = (a: number, b: number) => compareAlleles(spellings, codes[a]!, spellings, codes[b]!);
  const bin = (entry: number) => flags[entry]! >> BIN_SHIFT || 255;
  const rank = (entry: number) => details.ranks[origins[entry]!] || 0;
  const preferred = (a: number, b: number) => compare(a, b) || bin(a) - bin(b) || rank(b) - rank(a);
  for (let first = 0, end = 1; first < count; first = end++) {
    while (end < count && positions[order[end]!] === positions[order[first]!]) end++;
    if (end - first > 1) order.subarray(first, end).sort(preferred);
    for (let at = first; at < end; at++)
      if (at === first || compare(order[at - 1]!, order[at]!) !== 0) kept.copy(alleles, order[at]!);
  }
  return kept;
}
