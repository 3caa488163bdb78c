import { Failure, type Problem } from "../core/problems.ts";
import { parseBedLine } from "./bed-line.ts";
import { ContigLimit } from "./contig-limit.ts";
import { IntervalBuilder } from "./interval-builder.ts";
import { CR, LF, refuseBareReturn, SPACE, TAB } from "./line-bytes.ts";
import { MAX_POSITION } from "./regions.ts";

/** A file with this many bad lines is not a BED. */
const MAX_PROBLEMS = 20;
const COMMENT = 0x23;
const ZERO = 0x30;

const isDigit = (byte: number) => (byte - ZERO) >>> 0 < 10;

export class Contig {
  readonly bytes: Buffer;
  readonly firstLine: number;
  readonly covered = new IntervalBuilder();
  /** The bases on either side of each zero-length interval. */
  widened?: IntervalBuilder;
  furthestEnd = 0;
  furthestLine = 0;

  constructor(name: string, line: number) {
    this.bytes = Buffer.from(name);
    this.firstLine = line;
  }

  add(start: number, end: number, line: number): void {
    if (end > this.furthestEnd) {
      this.furthestEnd = end;
      this.furthestLine = line;
    }
    if (start < end) this.covered.add(start, end);
    else {
      this.widened ??= new IntervalBuilder();
      this.widened.add(Math.max(0, start - 1), Math.min(MAX_POSITION, end + 1));
    }
  }

  isNamed(block: Buffer, from: number, to: number): boolean {
    const { bytes } = this;
    if (bytes.length !== to - from) return false;
    for (let at = from; at < to; at++) if (bytes[at - from] !== block[at]) return false;
    return true;
  }
}

/** Reads regular lines straight from their bytes, and leaves every other line to `parseBedLine`. */
export class BedParser {
  readonly contigs = new Map<string, Contig>();
  readonly problems: Problem[] = [];
  /** Contigs by a hash of their name's bytes, so that an unsorted file needs no string for each line. */
  readonly #recent = new Array<Contig | undefined>(1 << 14).fill(undefined);
  readonly #limit = new ContigLimit();
  #last?: Contig;
  #line = 0;

  read(block: Buffer): void {
    for (let at = 0; at < block.length; ) {
      const next = this.#readRegular(block, at);
      at = next > at ? next : this.#readIrregular(block, at);
    }
  }

  /** Reads a regular line and, in a sorted file, the next ones of its contig. Returns where the first unread line starts. */
  #readRegular(block: Buffer, first: number): number {
    let at = first;
    let byte = block[at]!;
    let hash = 0;
    if (byte === COMMENT) return first;
    for (; byte > SPACE && byte < 0x7f; byte = block[++at]!) hash = (Math.imul(hash, 31) + byte) | 0;
    const nameLength = at - first;
    const separator = byte;
    if (nameLength === 0 || (separator !== TAB && separator !== SPACE)) return first;

    const previous = this.#last;
    let contig: Contig | undefined;
    for (let from = first; ; ) {
      let start = 0;
      for (byte = block[++at]!; isDigit(byte); byte = block[++at]!) start = start * 10 + (byte - ZERO);
      if (byte !== separator || at === from + nameLength + 1) return from;
      const startEnd = at;
      let end = 0;
      for (byte = block[++at]!; isDigit(byte); byte = block[++at]!) end = end * 10 + (byte - ZERO);
      if (at === startEnd + 1 || start > end || end > MAX_POSITION) return from;

      if (byte === separator) while (byte !== LF && byte !== CR) byte = block[++at]!;
      if (byte === CR) byte = block[++at]!;
      if (byte !== LF) return from;

      this.#line++;
      contig ??= this.#last = this.#named(block, from, from + nameLength, hash);
      contig.add(start, end, this.#line);
      from = at + 1;
      at = from + nameLength;
      if (contig !== previous || at >= block.length || block[at] !== separator || !contig.isNamed(block, from, at))
        return from;
    }
  }

  #named(block: Buffer, from: number, to: number, hash: number): Contig {
    const slot = hash & (this.#recent.length - 1);
    if (!this.#recent[slot]?.isNamed(block, from, to))
      this.#recent[slot] = this.#contig(block.toString("latin1", from, to), to - from);
    return this.#recent[slot]!;
  }

  #readIrregular(block: Buffer, from: number): number {
    this.#line++;
    const line = block.subarray(from, block.indexOf(LF, from) + 1);
    refuseBareReturn(line);
    const parsed = parseBedLine(line.toString());
    if (parsed && "contig" in parsed)
      this.#contig(parsed.contig, line.length).add(parsed.start, parsed.end, this.#line);
    else if (parsed) this.problems.push({ ...parsed, line: this.#line });
    if (this.problems.length >= MAX_PROBLEMS) throw new Failure(this.problems.splice(0));
    return from + line.length;
  }

  #contig(name: string, textBytes: number): Contig {
    const known = this.contigs.get(name);
    if (known) return known;
    this.#limit.add(textBytes);
    const contig = new Contig(name, this.#line);
    this.contigs.set(name, contig);
    return contig;
  }
}
