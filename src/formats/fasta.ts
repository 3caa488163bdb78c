import { isAscii } from "node:buffer";
import type { Host } from "../core/host.ts";
import type { Task } from "../core/pool.ts";
import { fail } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { readChunks, type Scanned, textBytes } from "./chunks.ts";
import { problem } from "./codes.ts";
import { LF, refuseBareReturn } from "./lines.ts";
import { countSequenceBytes } from "./sequence-bytes.ts";

const HEADER_MARK = 0x3e;
/** Only this much of a header line is kept. The name comes first, and a description can be any length. */
const HEADER_BYTES = 4096;

export interface Fasta extends Scanned {
  /** Each contig's length, in the file's order. */
  contigs: Map<string, number>;
}

/** Hashes a FASTA and measures its contigs in one pass, in constant memory whatever its line length. */
export function scanFasta(host: Host, path: string, advance?: (bytes: number) => void): Promise<Fasta> {
  return host.pool.run(fastaTask, path, { bytes: textBytes(path), advance });
}

export const fastaTask: Task<string, Fasta> = {
  name: "fasta",
  async run(path, advance) {
    const parser = new FastaParser();
    const scanned = await readChunks(
      path,
      { advance },
      (chunk) => parser.read(chunk),
      () => parser.end(),
    );
    return { ...scanned, contigs: parser.contigs };
  },
};

class FastaParser {
  readonly contigs = new Map<string, number>();
  #name?: string;
  #bases = 0;
  /** Set while inside a header line. */
  #header?: Buffer;
  #atLineStart = true;

  read(chunk: Buffer): void {
    for (let rest = chunk; rest.length > 0; )
      rest = rest.subarray(this.#header ? this.#readHeader(this.#header, rest) : this.#readSequence(rest));
  }

  end(): void {
    if (this.#header) this.#openContig(this.#header);
    if (this.#name === undefined) fail(problem("fasta_syntax", "The FASTA holds no sequence."));
    this.#closeContig();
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
    this.#bases += countSequenceBytes(sequence);
    if (this.#name === undefined && (this.#bases > 0 || !ascii)) {
      const hint = "Name a FASTA: plain, gzip or BGZF.";
      fail(problem("fasta_syntax", 'The file does not start with a ">" line.', { line: 1, hint }));
    }
    if (!ascii) this.#refuse("holds bytes that are not ASCII");
    if (mark < 0) return text.length;
    if (!this.#atLineStart) this.#refuse('has a ">" inside a line', "Files were probably joined without a newline.");
    this.#closeContig();
    this.#header = Buffer.alloc(0);
    return mark + 1;
  }

  #openContig(header: Buffer): void {
    refuseBareReturn(header);
    const name = /\S+/.exec(header.toString())?.[0];
    if (!name) fail(problem("fasta_syntax", `Sequence number ${this.contigs.size + 1} has no name after its ">".`));
    if (this.contigs.has(name)) {
      const hint = "A name ends at the first space. Rename or remove one of the two.";
      fail(problem("fasta_duplicate_contig", `Two sequences are named ${quote(name)}.`, { hint }));
    }
    this.#name = name;
    this.#bases = 0;
    this.#header = undefined;
  }

  #closeContig(): void {
    if (this.#name === undefined) return;
    if (this.#bases === 0) this.#refuse("is empty", "The file may be cut short.");
    this.contigs.set(this.#name, this.#bases);
  }

  #refuse(fault: string, hint?: string): never {
    const subject = this.#name === undefined ? "The file" : `The sequence ${quote(this.#name)}`;
    return fail(problem("fasta_syntax", `${subject} ${fault}.`, { hint }));
  }
}
