import { liesWithin } from "../../counting/spans.ts";
import { shapeOf } from "../../reading/shapes.ts";
import { compareAlleles } from "../../reading/spellings.ts";
import { DUPLICATE, LATER_ALT, PADDED, STATE, TOO_LARGE, TOO_SMALL, type Variants } from "../../reading/variants.ts";
import { type Contig, OUTSIDE, type Side, UNMATCHED, unjudged } from "../matcher.ts";
import type { Rules } from "./rules.ts";
import { type Sv, svsOf } from "./sv.ts";

/** Each ALT as a record of its own, in an order that does not depend on the file's. */
export function eachAlone(read: Variants, keep: (entry: number) => boolean): Variants {
  const { positions, codes, flags, origins, spellings } = read;
  const entries: number[] = [];
  for (let entry = 0; entry < read.count; entry++) if (keep(entry)) entries.push(entry);
  const own = (entry: number) => flags[entry]! & ~(LATER_ALT | PADDED);
  entries.sort(
    (a, b) =>
      positions[a]! - positions[b]! || compareAlleles(spellings, codes[a]!, spellings, codes[b]!) || own(a) - own(b),
  );
  const alone = read.derive(entries.length);
  for (const entry of entries) alone.add(positions[entry]!, codes[entry]!, own(entry), origins[entry]);
  return alone;
}

/** One side of a contig before it is matched: every record unmatched, and some ruled out. */
export interface Entrants extends Side {
  beyondLimits: Variants;
  /** By record. */
  svs: Sv[];
}

export function enter({ bases, regions }: Contig, read: Variants, smallest: number, rules: Rules): Entrants {
  const beyondLimits = read.derive(0);
  const variants = eachAlone(read, (entry) => {
    if (!read.counts(entry)) return false;
    const { type, size } = shapeOf(read, entry);
    if (type === "BND" || (size >= smallest && size <= rules.sizemax)) return true;
    setBeyondLimits(beyondLimits, read, entry, size < smallest ? TOO_SMALL : TOO_LARGE);
    return false;
  });
  const side = unjudged(variants);
  const svs = svsOf(variants, rules, bases);
  for (const { entry } of svs)
    side.outcomes[entry] = !regions || liesWithin(regions, variants, entry) ? UNMATCHED : UNMATCHED | OUTSIDE;
  return { ...side, beyondLimits, svs };
}

export function setBeyondLimits(list: Variants, from: Variants, entry: number, state: number): void {
  list.add(from.positions[entry]!, from.codes[entry]!, state, from.origins[entry]);
}

/** The SVs of a side that were not entered, but are large enough to explain an error of the other side. */
export function notEntered({ bases }: Contig, read: Variants, { variants: entered }: Entrants, rules: Rules) {
  const origins = new Set(entered.origins.subarray(0, entered.count));
  const variants = eachAlone(read, (entry) => {
    if (origins.has(read.origins[entry]!) || (read.flags[entry]! & STATE) === DUPLICATE) return false;
    const { type, size } = shapeOf(read, entry);
    return type === "BND" || (size > 0 && size >= rules.pctsize * rules.sizemin);
  });
  return { variants, svs: svsOf(variants, rules, bases) };
}
