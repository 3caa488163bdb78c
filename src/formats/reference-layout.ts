import { LF, SPACE } from "./line-bytes.ts";
import { countSequenceBytes } from "./sequence-bytes.ts";

/** Lines of one width that follow each other. A `.fai` describes a contig as one such run. */
export interface Run {
  offset: number;
  lineBases: number;
  lineBytes: number;
}

/** Where a contig's bases lie in a FASTA's text. */
export interface Layout {
  length: number;
  runs: Run[];
  /** The zero-based position of each run's first base. */
  firstBases: number[];
}

export function offsetOf({ offset, lineBases, lineBytes }: Run, base: number): number {
  return offset + base + Math.floor(base / lineBases) * (lineBytes - lineBases);
}

/** Finds one contig's layout from its sequence text. A line is a stretch of bases and the white space after it. */
export class LayoutBuilder {
  readonly layout: Layout = { length: 0, runs: [], firstBases: [] };
  /** Asked before each new run is kept. A file whose every line differs would otherwise fill the memory. */
  readonly #mayKeep: () => boolean;
  #run?: Run;
  #lineStart = 0;
  #lineBases = 0;

  constructor(mayKeep: () => boolean) {
    this.#mayKeep = mayKeep;
  }

  /** `offset` is where these ASCII bytes lie in the file's text. */
  read(bytes: Buffer, offset: number): void {
    const unbroken = bytes.indexOf(LF) < 0 && countSequenceBytes(bytes) === bytes.length;
    let steady = true;
    for (let at = 0; at < bytes.length; ) {
      if (bytes[at]! <= SPACE) {
        at++;
        continue;
      }
      if (offset + at > this.#lineStart + this.#lineBases) {
        this.endLine(offset + at);
        const lines: number = steady && this.#run ? countSteady(bytes, at, this.#run) : 0;
        steady &&= lines >= 0;
        if (lines > 0) {
          this.layout.length += lines * this.#run!.lineBases;
          at += lines * this.#run!.lineBytes;
          this.#lineStart = offset + at;
        }
      }
      const from = at;
      if (unbroken) at = bytes.length;
      while (at < bytes.length && bytes[at]! > SPACE) at++;
      this.#lineBases += at - from;
    }
  }

  /** `next` is where the next line, the next header or the end of the file lies. */
  endLine(next: number): void {
    const line = { offset: this.#lineStart, lineBases: this.#lineBases, lineBytes: next - this.#lineStart };
    if (line.lineBases > 0 && (line.lineBases !== this.#run?.lineBases || line.lineBytes !== this.#run.lineBytes)) {
      this.#run = line;
      if (this.#mayKeep()) {
        this.layout.runs.push(line);
        this.layout.firstBases.push(this.layout.length);
      }
    }
    this.layout.length += line.lineBases;
    this.#lineStart = next;
    this.#lineBases = 0;
  }
}

/** How many lines from here are like the run's and have a base after them; -1 when some only look so at their ends. */
function countSteady(bytes: Buffer, from: number, { lineBases, lineBytes }: Run): number {
  if (lineBytes - lineBases > 2) return 0;
  let at = from;
  for (; at + lineBytes < bytes.length; at += lineBytes)
    if (bytes[at + lineBases]! > SPACE || bytes[at + lineBytes - 1]! > SPACE || bytes[at + lineBytes]! <= SPACE) break;
  const lines = (at - from) / lineBytes;
  return lines === 0 || countSequenceBytes(bytes.subarray(from, at)) === lines * lineBases ? lines : -1;
}
