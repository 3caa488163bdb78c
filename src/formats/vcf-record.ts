import { fail } from "../core/problems.ts";
import { problem } from "./codes.ts";
import { CR, LF, SPACE, TAB } from "./line-bytes.ts";
import { countTabs, stopAfter } from "./tabs.ts";

const MAX_VCF_POSITION = 2 ** 31 - 1;
const ZERO = 0x30;
const COLON = 0x3a;
const SEMICOLON = 0x3b;
const EQUALS = 0x3d;
const MAX_FORMATS = 1000;

/** A key of FORMAT, with its place in the FORMAT that it was last looked for in. */
export class FormatKey {
  readonly name: string;
  format: readonly string[] = [];
  place = -1;

  constructor(name: string) {
    this.name = name;
  }
}

/**
 * A cursor over one record of a block of lines. It finds the fixed columns and one sample's, counts the rest, and
 * decodes nothing else until asked. Offsets are into `bytes`.
 */
export class VcfRecord {
  bytes: Buffer = Buffer.alloc(0);
  line = 0;
  /** How many samples the header names, and which of them `findFormat` reads: counted from 0, or -1 for none. */
  samples = 0;
  sample = -1;
  contig = "";
  position = 0;
  refStart = 0;
  /** ALT starts one byte after this. */
  refEnd = 0;
  /** QUAL starts one byte after this, and ends one byte before FILTER. */
  altEnd = 0;
  filterStart = 0;
  filterEnd = 0;
  /** The part of `bytes` that the last successful `findInfo` or `findFormat` found. */
  valueStart = 0;
  valueEnd = 0;
  /** Most records have the FORMAT of the one before, whose keys are then not looked for again. */
  #format: readonly string[] = [];
  #formatBytes: Uint8Array = new Uint8Array(0);
  readonly #formats = new Map<string, { keys: string[]; bytes: Uint8Array }>();
  #infoLength = 0;
  #sampleStart = 0;
  #end = 0;
  #contigBytes: Uint8Array = new Uint8Array(0);
  /** By a hash of the name, so that an unsorted file does not decode one for each record. */
  readonly #contigs = new Map<number, { name: string; bytes: Uint8Array }>();

  /** Moves to the line of `bytes` that begins at `start`, and returns where its line feed is. */
  read(start: number): number {
    const { bytes } = this;
    const positionStart = this.#readContig(start) + 1;
    let at = positionStart;
    let position = 0;
    for (let digit = bytes[at]! - ZERO; digit >= 0 && digit <= 9; digit = bytes[++at]! - ZERO)
      position = position * 10 + digit;
    this.refStart = this.#columnEnd(this.#columnEnd(at) + 1) + 1;
    this.refEnd = this.#columnEnd(this.refStart);
    this.altEnd = this.#columnEnd(this.refEnd + 1);
    this.filterStart = this.#columnEnd(this.altEnd + 1) + 1;
    this.filterEnd = this.#columnEnd(this.filterStart);
    if (at === positionStart || bytes[at] !== TAB || position > MAX_VCF_POSITION)
      fail(problem("vcf_position", "POS is not a whole number from 0 to 2,147,483,647."));
    if (this.filterStart === this.filterEnd)
      fail(problem("vcf_columns", "FILTER is empty.", { hint: "Write PASS, a filter's name or a dot." }));
    this.position = position;
    return this.#findSample();
  }

  /** Whether a list with semicolons between its names, as FILTER and FT are, has this name. */
  lists(start: number, end: number, name: Uint8Array): boolean {
    for (let at = start; at < end; at = this.#partEnd(at, SEMICOLON) + 1) {
      const after = at + name.length;
      if (this.#holds(at, name) && (after === end || this.bytes[after] === SEMICOLON)) return true;
    }
    return false;
  }

  findInfo(key: Uint8Array): boolean {
    for (let at = this.filterEnd + 1; ; at++) {
      if (this.#holds(at, key) && this.bytes[at + key.length] === EQUALS)
        return this.#found(at + key.length + 1, SEMICOLON);
      at = this.#partEnd(at, SEMICOLON);
      if (this.bytes[at] !== SEMICOLON) return false;
    }
  }

  /** Whether FORMAT has the key. With no sample chosen, or where it leaves trailing values out, the value is empty. */
  findFormat(key: FormatKey): boolean {
    if (key.format !== this.#format) {
      key.format = this.#format;
      key.place = this.#format.indexOf(key.name);
    }
    if (key.place < 0) return false;
    const { bytes } = this;
    const end = this.#end;
    let at = this.#sampleStart;
    for (let place = key.place; place > 0 && at < end && bytes[at] !== TAB; at++) if (bytes[at] === COLON) place--;
    this.valueStart = at;
    while (at < end && bytes[at] !== COLON && bytes[at] !== TAB) at++;
    this.valueEnd = at;
    return true;
  }

  value(): string {
    return this.bytes.toString("latin1", this.valueStart, this.valueEnd);
  }

  /** Also holds the record to the header's number of columns, so that no joined or cut line passes for a record. */
  #findSample(): number {
    const { bytes, samples, sample } = this;
    const infoEnd = stopAfter(bytes, this.filterEnd + 1, this.#infoLength);
    this.#infoLength = infoEnd - this.filterEnd;
    let at = infoEnd;
    let columns = 8;
    if (samples > 0 && bytes[at] === TAB) {
      at = this.#readFormat(at + 1);
      columns++;
    } else if (this.#formatBytes.length > 0) this.#setFormat(0, 0);
    let sampleStart = at;
    for (; columns < 10 + sample && bytes[at] === TAB; columns++) {
      sampleStart = at + 1;
      at = stopAfter(bytes, sampleStart);
    }
    const lineFeed = bytes[at] === LF ? at : bytes.indexOf(LF, at);
    let end = lineFeed;
    while (bytes[end - 1] === CR || bytes[end - 1] === SPACE) end--;
    this.#end = end;
    this.#sampleStart = sample < 0 ? end : sampleStart;
    // Spreadsheets pad a row with tabs.
    if (bytes[end - 1] === TAB) {
      while (end > infoEnd && bytes[end - 1] === TAB) end--;
      columns = 8 + countTabs(bytes, infoEnd, end);
    } else if (at < end) columns += countTabs(bytes, at, end);
    if (samples === 0 ? columns > 9 : columns !== 9 + samples) wrongColumns(columns, samples === 0 ? 8 : 9 + samples);
    return lineFeed;
  }

  /** Returns where FORMAT ends. */
  #readFormat(start: number): number {
    const known = start + this.#formatBytes.length;
    if (this.#holds(start, this.#formatBytes) && this.bytes[known] === TAB) return known;
    const end = stopAfter(this.bytes, start);
    this.#setFormat(start, end);
    return end;
  }

  #setFormat(start: number, end: number): void {
    const text = this.bytes.toString("latin1", start, end);
    if (this.#formats.size > MAX_FORMATS) this.#formats.clear();
    const known = this.#formats.get(text) ?? { keys: text.split(":"), bytes: Buffer.from(text, "latin1") };
    this.#formats.set(text, known);
    this.#format = known.keys;
    this.#formatBytes = known.bytes;
  }

  /** Most records lie on the contig of the one before, whose name is then not decoded again. */
  #readContig(start: number): number {
    const known = start + this.#contigBytes.length;
    if (known > start && this.#holds(start, this.#contigBytes) && this.bytes[known] === TAB) return known;
    const end = this.#columnEnd(start);
    if (end === start) fail(problem("vcf_columns", "CHROM is empty."));
    let hash = 0;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + this.bytes[at]!) | 0;
    let contig = this.#contigs.get(hash);
    if (contig?.bytes.length !== end - start || !this.#holds(start, contig.bytes)) {
      const bytes = Buffer.from(this.bytes.subarray(start, end));
      contig = { name: bytes.toString(), bytes };
      this.#contigs.set(hash, contig);
    }
    this.#contigBytes = contig.bytes;
    this.contig = contig.name;
    return end;
  }

  #columnEnd(from: number): number {
    const { bytes } = this;
    let at = from;
    // A tab and a line feed are both at most LF, so one comparison stops at either.
    while (bytes[at]! > LF) at++;
    if (bytes[at] === TAB) return at;
    const hint = "A record has eight columns or more, with tabs between them. Was the file cut short?";
    return fail(problem("vcf_columns", "The record has too few columns.", { hint }));
  }

  #holds(at: number, text: Uint8Array): boolean {
    const { bytes } = this;
    for (let index = 0; index < text.length; index++) if (bytes[at + index] !== text[index]) return false;
    return true;
  }

  #endsPart(at: number, separator: number): boolean {
    return at >= this.#end || this.bytes[at] === separator || this.bytes[at] === TAB;
  }

  #partEnd(from: number, separator: number): number {
    let at = from;
    while (!this.#endsPart(at, separator)) at++;
    return at;
  }

  #found(start: number, separator: number): true {
    this.valueStart = start;
    this.valueEnd = this.#partEnd(start, separator);
    return true;
  }
}

function wrongColumns(found: number, named: number): never {
  const hint =
    found > named
      ? "Two records may be on one line, as when a file with no final newline is joined to another."
      : "Was the line cut short?";
  return fail(problem("vcf_columns", `The record has ${found} columns, and the header names ${named}.`, { hint }));
}
