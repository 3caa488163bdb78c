import { LF } from "../../formats/line-bytes.ts";
import { withRoom } from "./growth.ts";

/** No real GT, quality or filter is this long. A note keeps no more of one. */
export const MAX_NOTE_FIELD = 1000;

/** What entries have beside their alleles. Each column is empty unless it was asked for. */
export interface DetailColumns {
  /** The value that ranks a call, such as QUAL; NaN where it has none. */
  ranks: Float32Array;
  /** Where each entry's note starts in `text`. A note is its record's GT, QUAL, depth and filter, as a line of TSV. */
  notes: Uint32Array;
  text: Uint8Array;
}

export class Details implements DetailColumns {
  ranks: Float32Array = new Float32Array(0);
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

  /** Takes over the details of some entries that were read elsewhere, as those from `first` on of `room` in all. */
  adopt(first: number, room: number, { ranks, notes, text }: DetailColumns, start: number, end: number): void {
    if (ranks.length > 0) {
      this.ranks = withRoom(this.ranks, room);
      this.ranks.set(ranks.subarray(start, end), first);
    }
    if (notes.length === 0) return;
    this.notes = withRoom(this.notes, room);
    for (let entry = start, at = first; entry < end; entry++, at++) {
      let stop = notes[entry]!;
      while (text[stop] !== LF) stop++;
      this.notes[at] = this.textLength;
      this.write(text, notes[entry]!, stop, LF);
    }
  }
}
