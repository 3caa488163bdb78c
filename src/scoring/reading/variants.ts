import { Details } from "./details.ts";
import { withRoom } from "./growth.ts";
import { orderByPosition } from "./order.ts";
import { Speller } from "./spellings.ts";

/** An entry's lowest flags: that it counts, or why it does not. */
export const STATE = 0b111;
export const COUNTS = 0;
export const FILTERED = 1;
export const NOT_CARRIED = 2;
export const SYMBOLIC = 3;
export const NO_VARIANT = 4;
export const DUPLICATE = 5;
export const TOO_SMALL = 6;
export const TOO_LARGE = 7;

/** The entry is a further ALT of the record before it. */
export const LATER_ALT = 1 << 3;
/** The record's genotype. One with neither has no GT. */
export const HET = 1 << 4;
export const HOM = 1 << 5;
export const ZYGOSITY = HET | HOM;
export const POLYPLOID = 1 << 6;
/** Every allele of the record starts with the same base, which is then no part of the change. */
export const PADDED = 1 << 7;
/** Above this lies the allele-fraction bin, counted from 1; 0 for none. */
export const BIN_SHIFT = 8;

/** VCF records as columns, with an entry for each ALT. A record goes by the index of its first entry. */
export class Variants {
  count = 0;
  positions: Int32Array;
  codes: Int32Array;
  flags: Uint16Array;
  /** The entry as it was read that each of these came from, which is also its index in `details`. */
  origins: Int32Array;
  readonly spellings: Speller;
  readonly details: Details;

  constructor(room: number, spellings = new Speller(), details = new Details()) {
    this.positions = new Int32Array(room);
    this.codes = new Int32Array(room);
    this.flags = new Uint16Array(room);
    this.origins = new Int32Array(room);
    this.spellings = spellings;
    this.details = details;
  }

  /** An empty list for entries that are made of these. */
  derive(room = this.count): Variants {
    return new Variants(room, this.spellings, this.details);
  }

  add(position: number, code: number, flags: number, origin = this.count): void {
    const at = this.count++;
    if (at === this.positions.length) this.#grow();
    this.positions[at] = position;
    this.codes[at] = code;
    this.flags[at] = flags;
    this.origins[at] = origin;
  }

  /** Adds an entry of the list that this one was derived from. */
  copy(from: Variants, entry: number): void {
    this.add(from.positions[entry]!, from.codes[entry]!, from.flags[entry]!, from.origins[entry]);
  }

  clear(): void {
    this.count = this.spellings.letterCount = this.spellings.spanCount = this.details.textLength = 0;
  }

  counts(entry: number): boolean {
    return (this.flags[entry]! & STATE) === COUNTS;
  }

  /** Where the next record starts. */
  recordEnd(record: number): number {
    let end = record + 1;
    while (end < this.count && this.flags[end]! & LATER_ALT) end++;
    return end;
  }

  /** The same entries in order of position. Those at one position keep their order, so records stay whole. */
  sorted(): Variants {
    return isRising(this.positions, this.count) ? this : this.pick(orderByPosition(this.positions, this.count));
  }

  /** A list of these entries, in the order given. */
  pick(entries: Int32Array): Variants {
    const picked = this.derive(entries.length);
    for (let at = 0; at < entries.length; at++) picked.copy(this, entries[at]!);
    return picked;
  }

  #grow(): void {
    this.positions = withRoom(this.positions, this.count);
    this.codes = withRoom(this.codes, this.count);
    this.flags = withRoom(this.flags, this.count);
    this.origins = withRoom(this.origins, this.count);
  }
}

function isRising(positions: Int32Array, count: number): boolean {
  let at = 1;
  while (at < count && positions[at - 1]! <= positions[at]!) at++;
  return at >= count;
}
