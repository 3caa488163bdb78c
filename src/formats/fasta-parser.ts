import { isAscii } from "node:buffer";
import { fail } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { problem } from "./codes.ts";
import { ContigLimit } from "./contig-limit.ts";
import { LF, refuseBareReturn } from "./line-bytes.ts";
import { refuseOtherCompression } from "./magic.ts";
import { type Layout, LayoutBuilder } from "./reference-layout.ts";
import { countSequenceBytes } from "./sequence-bytes.ts";

const HEADER_MARK = 0x3e;
/** Only this much of a header line is kept. The name comes first, and a description can be any length. */
const HEADER_BYTES = 4096;

/** Finds each contig's length and layout from chunks that may end anywhere. */
export class FastaParser {
  readonly layouts = new Map<string, Layout>();
  readonly #mayKeepRun: () => boolean;
  readonly #limit = new ContigLimit();
  #contig?: { name: string; lines: LayoutBuilder };
  #offset = 0;
  /** Set while inside a header line. */
  #header?: Buffer;
  #atLineStart = true;

  constructor(mayKeepRun = () => true) {
    this.#mayKeepRun = mayKeepRun;
  }

  /** `offset` is where the chunk lies in the file's text. */
  read(chunk: Buffer, offset: number): void {
    if (offset === 0) refuseOtherCompression(chunk);
    for (this.#offset = offset; this.#offset < offset + chunk.length; ) {
      const rest = chunk.subarray(this.#offset - offset);
      this.#offset += this.#header ? this.#readHeader(this.#header, rest) : this.#readSequence(rest);
    }
  }

  end(): void {
    if (this.#header) this.#openContig(this.#header);
    if (!this.#contig) fail(problem("fasta_syntax", "The FASTA holds no sequence."));
    this.#closeContig(this.#offset);
  }

  #readHeader(earlier: Buffer, text: Buffer): number {
    const length = text.indexOf(LF) + 1 || text.length;
    this.#header = Buffer.concat([earlier, text], Math.min(HEADER_BYTES, earlier.length + length));
    if (text[length - 1] === LF) this.#openContig(this.#header);
    return length;
  }

  #readSequence(text: Buffer): number {
    const mark = text.indexOf(HEADER_MARK);
    const sequence = mark < 0 ? text : text.subarray(0, mark);
    if (sequence.length > 0) this.#atLineStart = sequence.at(-1) === LF;
    const ascii = isAscii(sequence);
    if (!this.#contig && (!ascii || countSequenceBytes(sequence) > 0)) {
      const hint = "Name a FASTA: plain, gzip or BGZF.";
      fail(problem("fasta_syntax", 'The file does not start with a ">" line.', { line: 1, hint }));
    }
    if (!ascii) this.#refuse("holds bytes that are not ASCII");
    this.#contig?.lines.read(sequence, this.#offset);
    if (mark < 0) return text.length;
    if (!this.#atLineStart) this.#refuse('has a ">" inside a line', "Files were probably joined without a newline.");
    this.#closeContig(this.#offset + mark);
    this.#header = Buffer.alloc(0);
    return mark + 1;
  }

  #openContig(header: Buffer): void {
    refuseBareReturn(header);
    const name = /\S+/.exec(header.toString())?.[0];
    if (!name) fail(problem("fasta_syntax", `Sequence number ${this.layouts.size + 1} has no name after its ">".`));
    if (this.layouts.has(name)) {
      const hint = "A name ends at the first space. Rename or remove one of the two.";
      fail(problem("fasta_duplicate_contig", `Two sequences are named ${quote(name)}.`, { hint }));
    }
    this.#limit.add(header.length);
    this.#contig = { name, lines: new LayoutBuilder(this.#mayKeepRun) };
    this.#header = undefined;
  }

  #closeContig(end: number): void {
    if (!this.#contig) return;
    const { name, lines } = this.#contig;
    lines.endLine(end);
    if (lines.layout.length === 0) this.#refuse("is empty", "The file may be cut short.");
    this.layouts.set(name, lines.layout);
  }

  #refuse(fault: string, hint?: string): never {
    const subject = this.#contig ? `The sequence ${quote(this.#contig.name)}` : "The file";
    return fail(problem("fasta_syntax", `${subject} ${fault}.`, { hint }));
  }
}
