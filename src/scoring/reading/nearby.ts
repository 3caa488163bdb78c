import { altLength, reach, refLength } from "./spellings.ts";
import type { Variants } from "./variants.ts";

const length = ({ spellings, codes }: Variants, entry: number) =>
  refLength(spellings, codes[entry]!) + altLength(spellings, codes[entry]!) + reach(spellings, codes[entry]!);

/** Visits each record of `candidates` that lies within `distance` of an entry of `targets`, the alleles' lengths aside. */
export function eachNear(
  candidates: Variants,
  targets: Variants,
  distance: number,
  visit: (record: number) => void,
): void {
  let longest = 0;
  for (let target = 0; target < targets.count; target++) longest = Math.max(longest, length(targets, target));
  for (let record = 0, target = 0; record < candidates.count; record = candidates.recordEnd(record)) {
    const position = candidates.positions[record]!;
    while (target < targets.count && targets.positions[target]! + longest + distance < position) target++;
    if (target === targets.count) return;
    if (targets.positions[target]! - longest - distance <= position + length(candidates, record)) visit(record);
  }
}
