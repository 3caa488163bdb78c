import type { Reference } from "../formats/reference.ts";
import { type Columns, compareAlleles, FIRST_LONG, type Spellings, spanOf } from "./alleles.ts";
import type { Drafts } from "./drafts.ts";
import { orderByPosition } from "./order.ts";

/** Rewrites one draft as its normal form. A substitution's further SNVs are added at the end. */
export function normalise(drafts: Drafts, index: number, spellings: Spellings, reference?: Reference): void {
  const code = drafts.codes[index]!;
  if (code < FIRST_LONG) return;
  const span = spanOf(code);
  if (spellings.spans[span + 1] === spellings.spans[span + 3]) splitSubstitution(drafts, index, spellings, span);
  else drafts.positions[index] = trimAndAlign(drafts.positions[index]!, spellings, span, reference);
}

function splitSubstitution(drafts: Drafts, index: number, { letters, spans }: Spellings, span: number): void {
  const position = drafts.positions[index]!;
  for (let at = 0, found = 0; at < spans[span + 1]!; at++) {
    const [ref, alt] = [letters[spans[span]! + at]!, letters[spans[span + 2]! + at]!];
    if (ref === alt) continue;
    if (found++ > 0) drafts.add(position + at, (ref << 8) | alt, drafts.lines[index]!, drafts.bins[index]!);
    else {
      drafts.positions[index] = position + at;
      drafts.codes[index] = (ref << 8) | alt;
    }
  }
}

/** Makes an indel as short, and with a reference as far left, as it can be. Returns its new position. */
function trimAndAlign(written: number, { letters, spans }: Spellings, span: number, reference?: Reference): number {
  const [ref, alt] = [spans[span]!, spans[span + 2]!];
  let [position, refs, alts] = [written, spans[span + 1]!, spans[span + 3]!];
  while (letters[ref + refs - 1] === letters[alt + alts - 1]) {
    if (refs > 1 && alts > 1) {
      refs--;
      alts--;
    } else if (reference && position > 1) {
      // Dropping the last letter would leave an allele empty, so both take the base before them.
      const before = reference.base(--position);
      pushFront(letters, ref, refs, before);
      pushFront(letters, alt, alts, before);
    } else break;
  }
  let shared = 0;
  while (shared < refs - 1 && shared < alts - 1 && letters[ref + shared] === letters[alt + shared]) shared++;
  spans[span] = ref + shared;
  spans[span + 1] = refs - shared;
  spans[span + 2] = alt + shared;
  spans[span + 3] = alts - shared;
  return position + shared;
}

function pushFront(letters: Uint8Array, start: number, length: number, letter: number): void {
  // A call to `copyWithin` costs as much as moving a few dozen bytes by hand.
  if (length > 32) letters.copyWithin(start + 1, start, start + length - 1);
  else for (let at = start + length - 1; at > start; at--) letters[at] = letters[at - 1]!;
  letters[start] = letter;
}

/**
 * Sorts normalised drafts into `kept` from `start`, and returns where they end. Of duplicates, the one in the lowest
 * allele-fraction bin stays, so that the order of records decides nothing.
 */
export function keepDistinct(
  { positions, codes, bins, count }: Drafts,
  spellings: Spellings,
  kept: Columns,
  start: number,
): number {
  const order = orderByPosition(positions, count);
  const compare = (a: number, b: number) => compareAlleles(spellings, codes[a]!, spellings, codes[b]!);
  const byAlleleAndBin = (a: number, b: number) => compare(a, b) || (bins[a] || 255) - (bins[b] || 255);
  let length = start;
  for (let first = 0, end = 1; first < count; first = end++) {
    const position = positions[order[first]!]!;
    while (end < count && positions[order[end]!] === position) end++;
    if (end - first > 1) order.subarray(first, end).sort(byAlleleAndBin);
    for (let at = first; at < end; at++) {
      const index = order[at]!;
      if (at > first && compare(order[at - 1]!, index) === 0) continue;
      kept.positions[length] = position;
      kept.codes[length] = codes[index]!;
      kept.bins[length++] = bins[index]!;
    }
  }
  return length;
}
