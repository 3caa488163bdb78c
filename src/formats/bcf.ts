import { MiB } from "../core/limits.ts";
import { fail } from "../core/problems.ts";
import { formatBytes } from "../core/text.ts";
import { damaged, parseBcfHeader } from "./bcf-header.ts";
import { BcfLines, LENGTHS_BYTES } from "./bcf-lines.ts";
import { problem } from "./codes.ts";
import { isBcf } from "./magic.ts";

/** Of the header, and of a record. Padding can make a record a few times as long as its line of text. */
const MAX_PART_BYTES = 64 * MiB;
/** `BCF`, the two numbers of the version, and the length of the header. */
const OPENING_BYTES = 9;

/** Turns the decompressed bytes of a BCF file into the VCF text that `bcftools view` prints. */
export class BcfDecoder {
  readonly #consume: (text: Buffer) => void;
  #lines?: BcfLines;
  /** The start of the header or of a record, and how many bytes it takes to go on. */
  #held: Buffer[] = [];
  #heldBytes = 0;
  #wanted = 0;

  /** Text is valid only during the call to `consume`. */
  constructor(consume: (text: Buffer) => void) {
    this.#consume = consume;
  }

  read(chunk: Buffer): void {
    this.#heldBytes += chunk.length;
    if (this.#heldBytes < this.#wanted) {
      this.#held.push(Buffer.from(chunk));
      return;
    }
    const bytes = Buffer.concat([...this.#held, chunk]);
    const headerBytes = this.#lines ? 0 : this.#readHeader(bytes);
    const used = this.#lines ? this.#readRecords(this.#lines, bytes, headerBytes) : 0;
    this.#held = [bytes.subarray(used)];
    this.#heldBytes = bytes.length - used;
  }

  end(): void {
    if (this.#lines && this.#heldBytes === 0) return;
    const message = `The BCF file is cut short inside ${this.#lines ? "a record" : "its header"}.`;
    fail(problem("bcf_truncated", message, { hint: "Copy or download it again." }));
  }

  /** Returns where the header ends. */
  #readHeader(bytes: Buffer): number {
    if (bytes.length < OPENING_BYTES) return 0;
    const [major, minor] = bytes.subarray(3, 5);
    if (major !== 2 || (minor !== 1 && minor !== 2)) {
      const hint = "Convert it to VCF with the program that wrote it.";
      fail(problem("bcf_version", "The file is BCF of a version other than 2.1 and 2.2.", { hint }));
    }
    this.#wanted = OPENING_BYTES + bounded(bytes.readUInt32LE(5), "its header");
    if (bytes.length < this.#wanted) return 0;
    const header = parseBcfHeader(bytes.subarray(OPENING_BYTES, this.#wanted));
    this.#consume(header.text);
    this.#lines = new BcfLines(header, minor, this.#consume);
    return this.#wanted;
  }

  /** Returns where the last whole record ends. */
  #readRecords(lines: BcfLines, bytes: Buffer, from: number): number {
    let at = from;
    for (; at + this.#measure(bytes, at) <= bytes.length; at += this.#wanted) lines.add(bytes, at);
    lines.flush();
    return at;
  }

  #measure(bytes: Buffer, at: number): number {
    this.#wanted = LENGTHS_BYTES;
    if (at + LENGTHS_BYTES > bytes.length) return this.#wanted;
    if (isBcf(bytes, at)) damaged("a second file follows the first", "Join BCF files with bcftools concat, not cat.");
    this.#wanted += bounded(bytes.readUInt32LE(at) + bytes.readUInt32LE(at + 4), "a record");
    return this.#wanted;
  }
}

function bounded(length: number, part: string): number {
  if (length <= MAX_PART_BYTES) return length;
  const message = `The BCF file gives ${part} a length of more than ${formatBytes(MAX_PART_BYTES)}.`;
  return fail(problem("bcf_too_large", message, { hint: "It is probably damaged. Copy or download it again." }));
}
