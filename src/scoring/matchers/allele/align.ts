import type { Bases } from "../../reading/bases.ts";
import {
  altLength,
  altLetter,
  lettersAt,
  refLength,
  refLetter,
  type Speller,
  type Spellings,
} from "../../reading/spellings.ts";

/** A shift this long is worth remembering, so that many indels in one repeat do not each walk all of it. */
const LONG_SHIFT = 256;

/** Only an allele whose REF and ALT end alike can move left. */
export function mayShift(spellings: Spellings, code: number): boolean {
  const last = refLetter(spellings, code, refLength(spellings, code) - 1);
  return last === altLetter(spellings, code, altLength(spellings, code) - 1);
}

/** Makes an indel as short and, with a reference, as far left as it can be, in time linear in its length and shift. */
export class IndelAligner {
  /** The position of the indel that was aligned last. */
  position = 0;
  readonly #spellings: Speller;
  readonly #bases?: Bases;
  /** By its period, the last long stretch of the reference in which each base equals the one a period later. */
  readonly #repeats = new Map<number, { start: number; end: number }>();

  constructor(spellings: Speller, bases?: Bases) {
    this.#spellings = spellings;
    this.#bases = bases;
  }

  /** Returns the code of the normal form. */
  align(position: number, code: number): number {
    const spellings = this.#spellings;
    const { letters } = spellings;
    let refs = refLength(spellings, code);
    let alts = altLength(spellings, code);
    const ref = lettersAt(spellings, code);
    const alt = lettersAt(spellings, code) + refs;
    for (; refs > 1 && alts > 1 && letters[ref + refs - 1] === letters[alt + alts - 1]; alts--) refs--;
    if (this.#bases && letters[ref + refs - 1] === letters[alt + alts - 1] && position > 1)
      return this.#shift(position - 1, refs > alts ? ref : alt, Math.abs(refs - alts), refs > alts);
    let shared = 0;
    while (shared < refs - 1 && shared < alts - 1 && letters[ref + shared] === letters[alt + shared]) shared++;
    this.position = position + shared;
    if (shared === 0 && refs === refLength(spellings, code)) return code;
    const to = spellings.letterCount;
    const trimmed = spellings.reserve(refs - shared, alts - shared);
    spellings.letters.copyWithin(to, ref + shared, ref + refs);
    spellings.letters.copyWithin(to + refs - shared, alt + shared, alt + alts);
    return trimmed;
  }

  /** Moves `size` letters that are added or removed at the zero-based `from`, and gives them the base before them. */
  #shift(from: number, start: number, size: number, removed: boolean): number {
    const spellings = this.#spellings;
    const bases = this.#bases!;
    // The longer allele, with the reference before it.
    const longer = (at: number) => (at < from ? bases.at(at) : spellings.letters[start + at - from]!);
    const repeat = this.#repeats.get(size);
    let anchor = from - 1;
    while (anchor > 0 && bases.at(anchor) === longer(anchor + size))
      anchor =
        repeat && anchor > repeat.start && anchor < Math.min(repeat.end, from - size) ? repeat.start : anchor - 1;
    if (from - size - anchor > LONG_SHIFT) this.#repeats.set(size, { start: anchor, end: from - size });
    let to = spellings.letterCount;
    const code = removed ? spellings.reserve(size + 1, 1) : spellings.reserve(1, size + 1);
    if (!removed) spellings.letters[to++] = bases.at(anchor);
    for (let at = anchor; at <= anchor + size; at++) spellings.letters[to++] = longer(at);
    if (removed) spellings.letters[to] = bases.at(anchor);
    this.position = anchor + 1;
    return code;
  }
}
