import type { Reference } from "../../formats/reference.ts";
import { withRoom } from "./growth.ts";
import { BASE } from "./letters.ts";

const TILE_BITS = 6;
const TILE = 1 << TILE_BITS;

/**
 * One contig's bases, as alleles spell them. Matchers come back to the same few places in several passes, and a page
 * of a BGZF reference is slow to read again, so each small tile that was read once is kept.
 */
export class Bases {
  readonly length: number;
  readonly #reference: Reference;
  /** Where each tile lies in `#letters`; 0 until it is read. */
  readonly #offsets: Int32Array;
  #letters: Uint8Array = new Uint8Array(TILE);
  #used = TILE;

  /** Reads whichever contig the reference has selected. */
  constructor(reference: Reference) {
    this.length = reference.length;
    this.#reference = reference;
    this.#offsets = new Int32Array((this.length >> TILE_BITS) + 1);
  }

  /** The letter at a zero-based position, or 0 beyond either end. */
  at(position: number): number {
    if (position < 0 || position >= this.length) return 0;
    const offset = this.#offsets[position >> TILE_BITS]! || this.#read(position >> TILE_BITS);
    return BASE[this.#letters[offset + (position & (TILE - 1))]!]!;
  }

  text(start: number, end: number): string {
    let text = "";
    for (let position = start; position < end; position++) text += String.fromCharCode(this.at(position));
    return text;
  }

  #read(tile: number): number {
    const offset = this.#used;
    this.#used += TILE;
    this.#letters = withRoom(this.#letters, this.#used);
    this.#reference.copy(tile << TILE_BITS, TILE, this.#letters, offset);
    this.#offsets[tile] = offset;
    return offset;
  }
}
