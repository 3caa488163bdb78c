import { withRoom } from "./growth.ts";

/** No real GT, quality or filter is this long. A note keeps no more of one. */
export const MAX_NOTE_FIELD = 1000;
export const MAX_NOTE_BYTES = 4 * (MAX_NOTE_FIELD + 1);

/** What entries have beside their alleles. Each column is empty unless it was asked for. */
export class Details {
  /** The value that ranks a call, such as QUAL; NaN where it has none. */
  ranks: Float32Array = new Float32Array(0);
  /** Where each entry's note starts in `text`. A note is its record's GT, QUAL, depth and filter, as a line of TSV. */
  notes: Uint32Array = new Uint32Array(0);
  text: Uint8Array = new Uint8Array(0);
  textLength = 0;

  rank(entry: number, value: number): void {
    if (entry >= this.ranks.length) this.ranks = withRoom(this.ranks, entry + 1);
    this.ranks[entry] = value;
  }

  note(entry: number, start: number): void {
    if (entry >= this.notes.length) this.notes = withRoom(this.notes, entry + 1);
    this.notes[entry] = start;
  }

  /** Adds one field of a note, or a dot for an empty one. */
  write(bytes: Uint8Array, start: number, end: number, separator: number): void {
    let to = this.textLength;
    if (to + end - start + 2 > this.text.length) this.text = withRoom(this.text, to + end - start + 2);
    const { text } = this;
    if (end === start) text[to++] = 0x2e;
    for (let at = start; at < end; at++) text[to++] = bytes[at]!;
    text[to++] = separator;
    this.textLength = to;
  }
}
