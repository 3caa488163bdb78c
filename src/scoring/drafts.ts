import { FIRST_LONG, type Spellings } from "./alleles.ts";

const UPPER_CASE = 0xdf;

function grown<Column extends Int32Array | Uint32Array | Uint8Array>(column: Column, length: number): Column {
  const larger = new (column.constructor as new (length: number) => Column)(Math.max(length, column.length * 2));
  larger.set(column);
  return larger;
}

/** One contig's alleles as they were written, in columns that grow. */
export class Drafts {
  count = 0;
  positions = new Int32Array(16);
  codes = new Int32Array(16);
  /** Counted through all the files of a set. */
  lines = new Uint32Array(16);
  bins = new Uint8Array(16);

  add(position: number, code: number, line: number, bin: number): void {
    const at = this.count++;
    if (at === this.positions.length) {
      this.positions = grown(this.positions, this.count);
      this.codes = grown(this.codes, this.count);
      this.lines = grown(this.lines, this.count);
      this.bins = grown(this.bins, this.count);
    }
    this.positions[at] = position;
    this.codes[at] = code;
    this.lines[at] = line;
    this.bins[at] = bin;
  }
}

/** Gives alleles their codes. */
export class Speller implements Spellings {
  letters = new Uint8Array(1024);
  spans = new Uint32Array(1024);
  #letterCount = 0;
  #spanCount = 0;

  encode(bytes: Uint8Array, refStart: number, refEnd: number, altStart: number, altEnd: number): number {
    if (refEnd - refStart === 1 && altEnd - altStart === 1)
      return ((bytes[refStart]! & UPPER_CASE) << 8) | (bytes[altStart]! & UPPER_CASE);
    const code = FIRST_LONG + this.#spanCount / 4;
    this.#append(bytes, refStart, refEnd);
    this.#append(bytes, altStart, altEnd);
    return code;
  }

  #append(bytes: Uint8Array, start: number, end: number): void {
    const needed = this.#letterCount + end - start;
    if (needed > this.letters.length) this.letters = grown(this.letters, needed);
    if (this.#spanCount === this.spans.length) this.spans = grown(this.spans, 0);
    this.spans[this.#spanCount++] = this.#letterCount;
    this.spans[this.#spanCount++] = end - start;
    for (let at = start; at < end; at++) this.letters[this.#letterCount++] = bytes[at]! & UPPER_CASE;
  }
}
