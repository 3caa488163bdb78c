import { withRoom } from "./growth.ts";
import { altLength, FIRST_LONG, infoLength, reach, refLength } from "./spellings.ts";
import type { Variants } from "./variants.ts";

/** The most that an entry takes beside its letters, rank and text: a byte for its code, and seven numbers. */
const ENTRY_BYTES = 1 + 7 * 5;

/** A SNV takes one byte, since three bits of a letter tell A, C, G, T and N apart. */
const byteOfSnv = (code: number) => ((code >> 6) & 0o70) | ((code >> 1) & 0o7);
const LONG = 0o100;
const SNVS = new Uint16Array(LONG);
for (const ref of Buffer.from("ACGTN"))
  for (const alt of Buffer.from("ACGTN")) SNVS[byteOfSnv((ref << 8) | alt)] = (ref << 8) | alt;

const bytesOf = ({ buffer, byteOffset }: Float32Array, first: number, count: number) =>
  new Uint8Array(buffer, byteOffset + 4 * first, 4 * count);

/**
 * Writes lists of entries in less than half the room of their columns. A number takes a byte for each seven bits, and
 * a position or a note is given by its step from the one before, so most take one byte.
 */
export class Packer {
  bytes: Uint8Array = new Uint8Array(0);
  length = 0;

  /** The list is as it was read: its long alleles were spelt in the order of its entries. */
  pack(list: Variants): void {
    const { count, spellings, details } = list;
    const runs = [
      spellings.letters.subarray(0, spellings.letterCount),
      details.text.subarray(0, details.textLength),
      bytesOf(details.ranks, 0, details.ranks.length && count),
    ];
    const room = runs.reduce((sum, { length }) => sum + length, (count + 1) * ENTRY_BYTES);
    this.bytes = withRoom(this.bytes, this.length + room);
    for (const run of runs) {
      this.#number(run.length);
      this.bytes.set(run, this.length);
      this.length += run.length;
    }
    this.#alleles(list);
    this.#steps(list.positions, count);
    this.#steps(details.notes, details.textLength && count);
  }

  #alleles({ codes, flags, spellings, count }: Variants): void {
    for (let entry = 0; entry < count; entry++) {
      const code = codes[entry]!;
      this.#number(flags[entry]!);
      this.bytes[this.length++] = code < FIRST_LONG ? byteOfSnv(code) : LONG;
      if (code < FIRST_LONG) continue;
      this.#number(refLength(spellings, code));
      this.#number(altLength(spellings, code));
      this.#number(reach(spellings, code));
      this.#number(infoLength(spellings, code));
    }
  }

  #steps(column: Int32Array, count: number): void {
    for (let entry = 0, last = 0; entry < count; last = column[entry++]!) this.#number(column[entry]! - last);
  }

  /** Of 32 bits, so that a step back takes five bytes. */
  #number(value: number): void {
    const { bytes } = this;
    let rest = value | 0;
    for (; rest >>> 7 !== 0; rest >>>= 7) bytes[this.length++] = rest | 0x80;
    bytes[this.length++] = rest;
  }
}

/** Reads one list that a `Packer` wrote. */
export class Unpacker {
  readonly #bytes: Uint8Array;
  #at = 0;

  constructor(bytes: Uint8Array, start: number) {
    this.#bytes = bytes;
    this.#at = start;
  }

  /** Adds its `count` entries to a list that has room for them. */
  appendTo(list: Variants, count: number): void {
    const { spellings, details, positions, count: first } = list;
    const [letters, text, ranks] = [this.#run(), this.#run(), this.#run()];
    list.count += count;
    spellings.letters = appended(spellings.letters, spellings.letterCount, letters);
    this.#alleles(list, first);
    this.#steps(positions, first, list.count, 0);
    if (ranks.length > 0) {
      details.ranks = withRoom(details.ranks, positions.length);
      bytesOf(details.ranks, first, count).set(ranks);
    }
    if (text.length === 0) return;
    details.notes = withRoom(details.notes, positions.length);
    this.#steps(details.notes, first, list.count, details.textLength);
    details.text = appended(details.text, details.textLength, text);
    details.textLength += text.length;
  }

  #alleles({ codes, flags, origins, spellings, count }: Variants, first: number): void {
    const bytes = this.#bytes;
    for (let entry = first; entry < count; entry++) {
      flags[entry] = this.#number();
      const byte = bytes[this.#at++]!;
      codes[entry] =
        byte === LONG ? spellings.reserve(this.#number(), this.#number(), this.#number(), this.#number()) : SNVS[byte]!;
      origins[entry] = entry;
    }
  }

  #steps(column: Int32Array, first: number, end: number, from: number): void {
    for (let entry = first, value = from; entry < end; entry++) column[entry] = value += this.#number();
  }

  #run(): Uint8Array {
    const length = this.#number();
    this.#at += length;
    return this.#bytes.subarray(this.#at - length, this.#at);
  }

  #number(): number {
    const bytes = this.#bytes;
    let value = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = bytes[this.#at++]!;
      value |= (byte & 0x7f) << shift;
    }
    return value;
  }
}

function appended(bytes: Uint8Array, length: number, more: Uint8Array): Uint8Array {
  const longer = withRoom(bytes, length + more.length);
  longer.set(more, length);
  return longer;
}
