import { LF } from "../../formats/line-bytes.ts";
import { type Details, MAX_NOTE_BYTES } from "./details.ts";
import { withRoom } from "./growth.ts";
import { altLength, FIRST_LONG, infoLength, lettersAt, reach, refLength, type Speller } from "./spellings.ts";
import type { Variants } from "./variants.ts";

/** A piece's first byte says which details its entries have. */
const RANKED = 1;
const NOTED = 2;
/** The most that an entry takes beside its letters: a byte, six numbers, a rank and a note. */
const ENTRY_BYTES = 1 + 6 * 5 + 4 + MAX_NOTE_BYTES;

/** A SNV takes one byte, since three bits of a letter tell A, C, G, T and N apart. */
const byteOfSnv = (code: number) => ((code >> 6) & 0o70) | ((code >> 1) & 0o7);
const LONG = 0o100;
const SNVS = new Uint16Array(LONG);
for (const ref of Buffer.from("ACGTN"))
  for (const alt of Buffer.from("ACGTN")) SNVS[byteOfSnv((ref << 8) | alt)] = (ref << 8) | alt;

/**
 * Writes entries in about half the room of their columns. A number takes a byte for each seven bits, and a position is
 * given by its step from the one before.
 */
export class Packer {
  bytes: Uint8Array = new Uint8Array(0);
  length = 0;
  #view = new DataView(this.bytes.buffer);

  /** Adds the entries that `order` names from `start` to `end`, as one piece. */
  pack({ positions, codes, flags, spellings, details }: Variants, order: Int32Array, start: number, end: number): void {
    const kept = (details.ranks.length && RANKED) | (details.notes.length && NOTED);
    this.#makeRoom(1);
    this.bytes[this.length++] = kept;
    for (let at = start, last = 0; at < end; last = positions[order[at++]!]!) {
      const entry = order[at]!;
      const code = codes[entry]!;
      this.#makeRoom(0);
      this.#number(positions[entry]! - last);
      this.#number(flags[entry]!);
      this.bytes[this.length++] = code < FIRST_LONG ? byteOfSnv(code) : LONG;
      if (code >= FIRST_LONG) this.#long(spellings, code);
      if (kept & RANKED) {
        this.#view.setFloat32(this.length, details.ranks[entry]!, true);
        this.length += 4;
      }
      if (kept & NOTED) this.length += copyNote(details.text, details.notes[entry]!, this.bytes, this.length);
    }
  }

  #long(spellings: Speller, code: number): void {
    const letters = refLength(spellings, code) + altLength(spellings, code) + infoLength(spellings, code);
    this.#makeRoom(letters);
    this.#number(refLength(spellings, code));
    this.#number(altLength(spellings, code));
    this.#number(reach(spellings, code));
    this.#number(infoLength(spellings, code));
    copy(spellings.letters, lettersAt(spellings, code), letters, this.bytes, this.length);
    this.length += letters;
  }

  /** Of 32 bits, so that a step back takes five bytes. */
  #number(value: number): void {
    const { bytes } = this;
    let rest = value | 0;
    for (; rest >>> 7 !== 0; rest >>>= 7) bytes[this.length++] = rest | 0x80;
    bytes[this.length++] = rest;
  }

  #makeRoom(more: number): void {
    if (this.length + more + ENTRY_BYTES <= this.bytes.length) return;
    this.bytes = withRoom(this.bytes, this.length + more + ENTRY_BYTES);
    this.#view = new DataView(this.bytes.buffer);
  }
}

/** Reads one piece that a `Packer` wrote. */
export class Unpacker {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  #at = 0;

  constructor(bytes: Uint8Array, start: number) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer);
    this.#at = start;
  }

  /** Adds its `count` entries to a list that has room for them. */
  appendTo(list: Variants, count: number): void {
    const { positions, codes, flags, origins, spellings, details, count: first } = list;
    const kept = this.#bytes[this.#at++]!;
    if (kept & RANKED) details.ranks = withRoom(details.ranks, positions.length);
    if (kept & NOTED) details.notes = withRoom(details.notes, positions.length);
    list.count += count;
    for (let entry = first, position = 0; entry < first + count; entry++) {
      positions[entry] = position += this.#number();
      flags[entry] = this.#number();
      const byte = this.#bytes[this.#at++]!;
      codes[entry] = byte === LONG ? this.#long(spellings) : SNVS[byte]!;
      origins[entry] = entry;
      if (kept & RANKED) {
        details.ranks[entry] = this.#view.getFloat32(this.#at, true);
        this.#at += 4;
      }
      if (kept & NOTED) this.#note(details, entry);
    }
  }

  #long(spellings: Speller): number {
    const start = spellings.letterCount;
    const code = spellings.reserve(this.#number(), this.#number(), this.#number(), this.#number());
    copy(this.#bytes, this.#at, spellings.letterCount - start, spellings.letters, start);
    this.#at += spellings.letterCount - start;
    return code;
  }

  #note(details: Details, entry: number): void {
    const start = details.textLength;
    if (start + MAX_NOTE_BYTES > details.text.length) details.text = withRoom(details.text, start + MAX_NOTE_BYTES);
    const length = copyNote(this.#bytes, this.#at, details.text, start);
    details.notes[entry] = start;
    details.textLength += length;
    this.#at += length;
  }

  #number(): number {
    let value = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = this.#bytes[this.#at++]!;
      value |= (byte & 0x7f) << shift;
    }
    return value;
  }
}

function copy(from: Uint8Array, start: number, length: number, to: Uint8Array, offset: number): void {
  for (let at = 0; at < length; at++) to[offset + at] = from[start + at]!;
}

/** Returns its length, with the line feed that ends it. A record that was refused midway has no note to end. */
function copyNote(from: Uint8Array, start: number, to: Uint8Array, offset: number): number {
  let length = 0;
  for (let byte = 0; byte !== LF && length < MAX_NOTE_BYTES; length++)
    to[offset + length] = byte = from[start + length]!;
  return length;
}
