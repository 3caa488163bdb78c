import { damaged } from "./bcf-header.ts";
import { writeDigits, writeFloat } from "./digits.ts";
import { CR, LF, TAB } from "./line-bytes.ts";

export const FLOAT = 5;
export const CHAR = 7;
/** The bytes of one value, by its type: none, three sizes of integer, a float and a character. */
const WIDTHS = [0, 1, 2, 4, undefined, 4, undefined, 1];
/** In place of a count that does not fit in four bits, and follows as a value of its own. */
const LONG_COUNT = 15;
/** The two lowest integers of each size stand for a missing value and for the end of a list. */
const LOWEST = [0, -0x80, -0x8000, -0x80000000];
/** Below every integer of 32 bits, since a float can have the bits of any. */
const MISSING = -(2 ** 32);
const END = MISSING + 1;
const MISSING_FLOAT = 0x7f800001;
const MISSING_CHAR = 0x07;

const DOT = 0x2e;
const COMMA = 0x2c;
const MINUS = 0x2d;
const SLASH = 0x2f;
const BAR = 0x7c;

const floatBits = new Int32Array(1);
const float = new Float32Array(floatBits.buffer);

/** A cursor over the typed lists of a BCF record. Each `write` method returns where its text ends. */
export class BcfValues {
  bytes: Buffer = Buffer.alloc(0);
  /** Where the next list starts, and where this part of the record ends. */
  next = 0;
  end = 0;
  /** Of the current list. */
  type = 0;
  count = 0;
  start = 0;
  /** BCF 2.1 pads a short list with missing values, and starts a list of strings with a comma. */
  readonly #isVersion21: boolean;

  constructor(minorVersion: number) {
    this.#isVersion21 = minorVersion === 1;
  }

  get listBytes(): number {
    return this.count * WIDTHS[this.type]!;
  }

  /** Moves to the next list. In FORMAT, it is the first of one for each sample. */
  readList(copies = 1): void {
    const descriptor = this.bytes[this.next++]!;
    this.count = descriptor >> 4 === LONG_COUNT ? this.readNumber() : descriptor >> 4;
    this.type = descriptor & 15;
    if (WIDTHS[this.type] === undefined) damaged("a value has no known type");
    if (this.type === 0) this.count = 0;
    this.#take(this.listBytes * copies);
  }

  /** Reads a key or a count. */
  readNumber(): number {
    this.type = this.bytes[this.next++]! - 0x10;
    if (!(this.type >= 1 && this.type <= 3)) damaged("a key or a count is not one integer");
    this.#take(WIDTHS[this.type]!);
    const number = this.integer(0);
    return number < 0 ? damaged("a key or a count is negative") : number;
  }

  /** Of the current list; `MISSING` or `END` for those of any type. A float gives its bits. */
  integer(index: number): number {
    const { bytes, type, start } = this;
    let value: number;
    if (type === 1) value = (bytes[start + index]! << 24) >> 24;
    else if (type === 2) value = bytes.readInt16LE(start + 2 * index);
    else value = bytes.readInt32LE(start + 4 * index);
    const reserved = value - (type === FLOAT ? MISSING_FLOAT : LOWEST[type]!);
    return reserved === 0 ? MISSING : reserved === 1 ? END : value;
  }

  writeList(out: Buffer, from: number): number {
    return dotIfEmpty(out, from, this.type === CHAR ? this.#writeText(out, from) : this.#writeNumbers(out, from));
  }

  /** An allele is its number plus one, doubled, with the low bit set if it is phased with the one before. */
  writeGenotype(out: Buffer, from: number): number {
    if (this.type >= FLOAT) return this.writeList(out, from);
    let at = from;
    for (let index = 0; index < this.count; index++) {
      const value = this.integer(index);
      if (value <= END) break;
      if (value < 0) damaged("a genotype has a negative allele");
      if (index > 0) out[at++] = value & 1 ? BAR : SLASH;
      if (value < 2) out[at++] = DOT;
      else at = writeDigits(out, at, (value >> 1) - 1);
    }
    return dotIfEmpty(out, from, at);
  }

  #take(length: number): void {
    this.start = this.next;
    this.next += length;
    if (this.next > this.end) damaged("a value runs past the end of its record");
  }

  #writeText(out: Buffer, from: number): number {
    const { bytes, start, count } = this;
    let at = from;
    for (let index = this.#isVersion21 && bytes[start] === COMMA ? 1 : 0; index < count; index++) {
      const byte = bytes[start + index]!;
      if (byte === 0) break;
      if (byte === TAB || byte === LF || byte === CR) damaged("a text holds a tab or a line break");
      out[at++] = byte === MISSING_CHAR ? DOT : byte;
    }
    return at;
  }

  #writeNumbers(out: Buffer, from: number): number {
    let { count } = this;
    if (this.#isVersion21) while (count > 0 && this.integer(count - 1) === MISSING) count--;
    let at = from;
    for (let index = 0; index < count; index++) {
      const value = this.integer(index);
      if (value === END) break;
      if (index > 0) out[at++] = COMMA;
      if (value === MISSING) out[at++] = DOT;
      else if (this.type === FLOAT) {
        floatBits[0] = value;
        at = writeFloat(out, at, float[0]!);
      } else {
        if (value < 0) out[at++] = MINUS;
        at = writeDigits(out, at, Math.abs(value));
      }
    }
    return at;
  }
}

export function dotIfEmpty(out: Buffer, from: number, to: number): number {
  if (to > from) return to;
  out[from] = DOT;
  return from + 1;
}
