import { closeSync, openSync, writeFileSync } from "node:fs";
import { endianness } from "node:os";
import { MiB } from "../../core/limits.ts";
import { writeDigits } from "../../formats/digits.ts";
import { LF, TAB } from "../../formats/line-bytes.ts";
import { MAX_NOTE_FIELD } from "../reading/details.ts";
import { altLength, FIRST_LONG, infoLength, lettersAt, refLength } from "../reading/spellings.ts";
import type { Variants } from "../reading/variants.ts";

/** The fields of a note, in order. */
export const GT = 0;
export const QUAL = 1;
export const DEPTH = 2;
export const FILTER = 3;

const DOT = 0x2e;
const NO_NOTE = Uint8Array.from(Buffer.from(".\t.\t.\t.\n"));
const LITTLE_ENDIAN = endianness() === "LE";
/** Kept free at the end of the buffer for a line's labels and notes. Anything of unknown length asks for room. */
const SLACK = 8 * MAX_NOTE_FIELD + 1024;

/** Text that many lines have, which is copied four bytes at a time. */
export interface Label {
  words: Int32Array;
  length: number;
}

export function label(text: string): Label {
  const length = Buffer.byteLength(text);
  const words = new Int32Array((length + 3) >> 2);
  Buffer.from(words.buffer).write(text);
  return { words, length };
}

/** Writes lines of outcomes to a new file as bytes. Strings would take several times as long as the matching. */
export class LineWriter {
  readonly #fd: number;
  readonly #encode: (text: Buffer) => Buffer;
  #bytes = Buffer.allocUnsafeSlow(MiB);
  #view = new DataView(this.#bytes.buffer);
  #used = 0;

  constructor(path: string, encode = (text: Buffer) => text) {
    this.#fd = openSync(path, "wx");
    this.#encode = encode;
  }

  /** Starts a line with CHROM and POS. `contig` ends with a tab. */
  place(contig: Label, position: number): void {
    this.#makeRoom(contig.length);
    this.text(contig);
    this.#used = writeDigits(this.#bytes, this.#used, position);
  }

  text({ words, length }: Label): void {
    const view = this.#view;
    const used = this.#used;
    for (let at = 0; at < words.length; at++) view.setInt32(used + 4 * at, words[at]!, LITTLE_ENDIAN);
    this.#used = used + length;
  }

  /** Slower than `text`, and of any length. */
  string(text: string): void {
    this.#makeRoom(3 * text.length);
    this.#used += this.#bytes.write(text, this.#used);
  }

  byte(byte: number): void {
    this.#bytes[this.#used++] = byte;
  }

  /** A record's REF, a tab, and its ALTs. */
  alleles(variants: Variants, record: number): void {
    const { codes, spellings } = variants;
    for (let entry = record, end = variants.recordEnd(record); entry < end; entry++) {
      const code = codes[entry]!;
      if (code < FIRST_LONG) {
        if (entry === record) this.byte(code >> 8);
        else this.#makeRoom(2);
        this.byte(entry === record ? TAB : 0x2c);
        this.byte(code & 0xff);
        continue;
      }
      const alt = lettersAt(spellings, code) + refLength(spellings, code);
      if (entry === record) this.#copy(spellings.letters, lettersAt(spellings, code), alt);
      this.byte(entry === record ? TAB : 0x2c);
      this.#copy(spellings.letters, alt, alt + altLength(spellings, code));
    }
  }

  /** A record's INFO, which only a structural variant keeps. */
  info({ codes, spellings }: Variants, record: number): void {
    const code = codes[record]!;
    const length = infoLength(spellings, code);
    if (length === 0) {
      this.byte(DOT);
      return;
    }
    const start = lettersAt(spellings, code) + refLength(spellings, code) + altLength(spellings, code);
    this.#copy(spellings.letters, start, start + length);
  }

  /** Some fields of the note of the entry that was read as `origin`, each after a separator. Dots where it has none. */
  note(separator: number, { details }: Variants, origin: number, first: number, last = first): void {
    const known = origin >= 0 && details.notes.length > 0;
    const text = known ? details.text : NO_NOTE;
    const bytes = this.#bytes;
    let used = this.#used;
    let at = known ? details.notes[origin]! : 0;
    for (let passed = 0; passed < first; at++) if (text[at] === TAB) passed++;
    for (let field = first; field <= last; field++, at++) {
      bytes[used++] = separator;
      for (let byte = text[at]!; byte !== TAB && byte !== LF; byte = text[++at]!) bytes[used++] = byte;
    }
    this.#used = used;
  }

  close(): void {
    try {
      this.#flush();
    } finally {
      closeSync(this.#fd);
    }
  }

  #copy(from: Uint8Array, start: number, end: number): void {
    this.#makeRoom(end - start);
    const bytes = this.#bytes;
    let used = this.#used;
    for (let at = start; at < end; at++) bytes[used++] = from[at]!;
    this.#used = used;
  }

  #makeRoom(length: number): void {
    if (this.#used + length + SLACK <= this.#bytes.length) return;
    this.#flush();
    if (length + SLACK <= this.#bytes.length) return;
    this.#bytes = Buffer.allocUnsafeSlow(length + SLACK);
    this.#view = new DataView(this.#bytes.buffer);
  }

  #flush(): void {
    writeFileSync(this.#fd, this.#encode(this.#bytes.subarray(0, this.#used)));
    this.#used = 0;
  }
}
