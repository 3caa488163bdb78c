import { closeSync, openSync, writeFileSync } from "node:fs";
import { MiB } from "../../core/limits.ts";
import { writeDigits } from "../../formats/digits.ts";
import { LF, TAB } from "../../formats/line-bytes.ts";
import { altLength, FIRST_LONG, infoLength, lettersAt, refLength } from "../reading/spellings.ts";
import type { Variants } from "../reading/variants.ts";

/** The fields of a note, in order. */
export const GT = 0;
export const QUAL = 1;
export const DEPTH = 2;
export const FILTER = 3;

const DOT = 0x2e;
/** Kept free at the end of the buffer for whatever on a line is short. Anything of unknown length asks for room. */
const SLACK = 4096;

/** Writes lines of outcomes to a new file as bytes. Strings would take several times as long as the matching. */
export class LineWriter {
  readonly #fd: number;
  readonly #encode: (text: Buffer) => Buffer;
  #bytes = Buffer.allocUnsafeSlow(MiB);
  #used = 0;

  constructor(path: string, encode = (text: Buffer) => text) {
    this.#fd = openSync(path, "wx");
    this.#encode = encode;
  }

  /** Starts a line with CHROM and POS. `contig` ends with a tab. */
  place(contig: Uint8Array, position: number): void {
    this.#makeRoom(contig.length);
    this.text(contig);
    this.#used = writeDigits(this.#bytes, this.#used, position);
  }

  text(text: Uint8Array): void {
    const bytes = this.#bytes;
    let used = this.#used;
    for (let at = 0; at < text.length; at++) bytes[used++] = text[at]!;
    this.#used = used;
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

  /** One field of the note of the entry that was read as `origin`, after a separator. A dot where there is none. */
  note(separator: number, { details }: Variants, origin: number, field: number): void {
    this.byte(separator);
    if (origin < 0 || details.notes.length === 0) {
      this.byte(DOT);
      return;
    }
    const { text } = details;
    let start = details.notes[origin]!;
    for (let passed = 0; passed < field; start++) if (text[start] === TAB) passed++;
    let end = start;
    while (text[end]! > LF) end++;
    this.#copy(text, start, end);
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
    if (length + SLACK > this.#bytes.length) this.#bytes = Buffer.allocUnsafeSlow(length + SLACK);
  }

  #flush(): void {
    writeFileSync(this.#fd, this.#encode(this.#bytes.subarray(0, this.#used)));
    this.#used = 0;
  }
}
