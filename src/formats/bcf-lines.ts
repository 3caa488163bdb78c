import { KiB } from "../core/limits.ts";
import { type BcfHeader, damaged } from "./bcf-header.ts";
import { BcfValues, CHAR, dotIfEmpty, FLOAT } from "./bcf-values.ts";
import { writeDigits } from "./digits.ts";
import { LF, MAX_LINE_BYTES, refuseLongLine, TAB } from "./line-bytes.ts";

/** A record opens with the lengths of its two parts: the site, and the samples. */
export const LENGTHS_BYTES = 8;
/** Where a record's fixed fields lie. */
const [CHROM, POS, QUAL, INFO_COUNT, ALLELE_COUNT, SAMPLE_COUNT, FORMAT_COUNT, ID] = [8, 12, 20, 24, 26, 28, 31, 32];
const BLOCK_BYTES = 256 * KiB;

const COMMA = 0x2c;
const COLON = 0x3a;
const SEMICOLON = 0x3b;
const EQUALS = 0x3d;

/** One FORMAT key's lists, which lie one after another for all samples. */
interface Column {
  isGenotype: boolean;
  type: number;
  count: number;
  start: number;
  step: number;
}

/** Writes BCF records as lines of VCF, and hands them on in blocks. */
export class BcfLines {
  readonly #header: BcfHeader;
  readonly #values: BcfValues;
  readonly #consume: (block: Buffer) => void;
  readonly #columns: Column[] = [];
  /** Has room for the longest line. Writes past its end are lost, and `#checkLength` then refuses the line. */
  readonly #out = Buffer.allocUnsafeSlow(BLOCK_BYTES + MAX_LINE_BYTES);
  #lineStart = 0;
  #at = 0;

  constructor(header: BcfHeader, minorVersion: number, consume: (block: Buffer) => void) {
    this.#header = header;
    this.#values = new BcfValues(minorVersion);
    this.#consume = consume;
  }

  /** `bytes` holds the whole of the record at `start`. */
  add(bytes: Buffer, start: number): void {
    const values = this.#values;
    values.bytes = bytes;
    values.end = start + LENGTHS_BYTES + bytes.readUInt32LE(start);
    if (values.end < start + ID) damaged("a record is too short to hold a site");
    if (bytes.readUIntLE(start + SAMPLE_COUNT, 3) !== this.#header.samples)
      damaged("a record and the header differ in their number of samples");
    this.#writeSite(bytes, start);
    this.#writeFilters();
    this.#writeInfo(bytes.readUInt16LE(start + INFO_COUNT));
    this.#checkUsedUp();
    values.end += bytes.readUInt32LE(start + 4);
    if (this.#header.samples > 0) this.#writeSamples(bytes[start + FORMAT_COUNT]!);
    this.#put(LF);
    this.#checkLength();
    this.#lineStart = this.#at;
    if (this.#at >= BLOCK_BYTES) this.flush();
  }

  flush(): void {
    this.#consume(this.#out.subarray(0, this.#at));
    this.#lineStart = this.#at = 0;
  }

  /** From CHROM to QUAL. */
  #writeSite(bytes: Buffer, start: number): void {
    const values = this.#values;
    const position = bytes.readInt32LE(start + POS) + 1;
    const alleles = bytes.readUInt16LE(start + ALLELE_COUNT);
    if (position < 0) damaged("a record has a negative position");
    if (alleles === 0) damaged("a record has no REF");
    this.#writeName(this.#header.contigs, bytes.readInt32LE(start + CHROM));
    this.#put(TAB);
    this.#at = writeDigits(this.#out, this.#at, position);
    values.next = start + ID;
    this.#writeText(TAB);
    for (let allele = 0; allele < alleles; allele++) this.#writeText(allele < 2 ? TAB : COMMA);
    if (alleles === 1) this.#endColumn(this.#startColumn());
    this.#put(TAB);
    values.type = FLOAT;
    values.count = 1;
    values.start = start + QUAL;
    this.#at = values.writeList(this.#out, this.#at);
  }

  #writeText(separator: number): void {
    const values = this.#values;
    values.readList();
    if (values.type !== CHAR && values.count > 0) damaged("an ID or an allele is not text");
    this.#put(separator);
    this.#at = values.writeList(this.#out, this.#at);
  }

  #writeFilters(): void {
    const values = this.#values;
    const start = this.#startColumn();
    values.readList();
    if (values.type >= FLOAT && values.count > 0) damaged("a FILTER is not a list of keys");
    for (let index = 0; index < values.count; index++) {
      if (index > 0) this.#put(SEMICOLON);
      this.#writeName(this.#header.keys, values.integer(index));
    }
    this.#endColumn(start);
  }

  #writeInfo(count: number): void {
    const values = this.#values;
    const start = this.#startColumn();
    for (let index = 0; index < count; index++) {
      if (index > 0) this.#put(SEMICOLON);
      const key = this.#writeName(this.#header.keys, values.readNumber());
      values.readList();
      // A flag may be stored as the number 1.
      if (values.count === 0 || (values.type === 1 && this.#header.flags.has(key))) continue;
      this.#put(EQUALS);
      this.#at = values.writeList(this.#out, this.#at);
    }
    this.#endColumn(start);
  }

  #writeSamples(count: number): void {
    const values = this.#values;
    const { keys, samples } = this.#header;
    const format = this.#startColumn();
    for (let index = 0; index < count; index++) {
      if (index > 0) this.#put(COLON);
      const isGenotype = this.#writeName(keys, values.readNumber()) === "GT";
      values.readList(samples);
      const { type, count, start, listBytes } = values;
      this.#columns[index] = { isGenotype, type, count, start, step: listBytes };
    }
    this.#endColumn(format);
    this.#checkUsedUp();
    for (let sample = 0; sample < samples; sample++) {
      const start = this.#startColumn();
      for (let index = 0; index < count; index++) {
        if (index > 0) this.#put(COLON);
        this.#writeSampleValue(this.#columns[index]!, sample);
      }
      this.#endColumn(start);
    }
  }

  #writeSampleValue({ isGenotype, type, count, start, step }: Column, sample: number): void {
    const values = this.#values;
    values.type = type;
    values.count = count;
    values.start = start + sample * step;
    this.#at = isGenotype ? values.writeGenotype(this.#out, this.#at) : values.writeList(this.#out, this.#at);
  }

  #writeName(names: string[], number: number): string {
    const name = names[number] ?? damaged("a record names a contig or a key that the header lacks");
    for (let index = 0; index < name.length; index++) this.#put(name.charCodeAt(index));
    this.#checkLength();
    return name;
  }

  #startColumn(): number {
    this.#put(TAB);
    return this.#at;
  }

  #endColumn(start: number): void {
    this.#at = dotIfEmpty(this.#out, start, this.#at);
    this.#checkLength();
  }

  #put(byte: number): void {
    this.#out[this.#at++] = byte;
  }

  #checkLength(): void {
    if (this.#at - this.#lineStart > MAX_LINE_BYTES) refuseLongLine();
  }

  #checkUsedUp(): void {
    if (this.#values.next !== this.#values.end) damaged("a record is longer than its values");
  }
}
