import { altLength, reach, refLength } from "./spellings.ts";
import type { Variants } from "./variants.ts";

const length = ({ spellings, codes }: Variants, entry: number) =>
  refLength(spellings, codes[entry]!) + altLength(spellings, codes[entry]!) + reach(spellings, codes[entry]!);

/**
 * Tells whether records of `candidates`, taken in order, lie within `distance` of an entry of `targets`, the alleles'
 * lengths aside.
 */
export function nearTo(targets: Variants, distance: number, candidates: Variants): (record: number) => boolean {
  let longest = 0;
  for (let target = 0; target < targets.count; target++) longest = Math.max(longest, length(targets, target));
  let target = 0;
  return (record) => {
    const position = candidates.positions[record]!;
    while (target < targets.count && targets.positions[target]! + longest + distance < position) target++;
    return (
      target < targets.count && targets.positions[target]! - longest - distance <= position + length(candidates, record)
    );
  };
}
