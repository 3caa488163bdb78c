import { fail } from "../core/problems.ts";
import { problem as formatProblem } from "../formats/codes.ts";
import { sampleColumn, type VcfHeader, type VcfVisitor } from "../formats/vcf.ts";
import type { VcfRecord } from "../formats/vcf-record.ts";
import { Drafts, Speller } from "./drafts.ts";
import { FractionField } from "./fractions.ts";
import { areBases, badAllele, kindOfAlt } from "./letters.ts";
import type { MatchingOptions } from "./options.ts";
import type { Skipped } from "./scores.ts";

const COMMA = 0x2c;
const GT = Buffer.from("GT");

/** Which of a VCF's alleles count. */
export interface Selection extends Pick<MatchingOptions, "af_field" | "af_bins"> {
  filters?: string[];
  sample?: string;
  /** A file without the sample is read whole. */
  sampleOptional?: boolean;
}

/** Splits records into the alleles that count, and tallies the rest. */
export class Collector implements VcfVisitor {
  readonly contigs = new Map<string, Drafts>();
  readonly declared = new Set<string>();
  readonly speller = new Speller();
  readonly skipped: Skipped = {
    filtered: 0,
    not_carried: 0,
    symbolic: 0,
    no_variant: 0,
    duplicate: 0,
    outside_regions: 0,
  };
  records = 0;
  /** Added to a record's line, so that one number tells both file and line. */
  lineOffset = 0;
  lastLine = 0;
  readonly #selection: Selection;
  readonly #filters?: Buffer[];
  readonly #carried: number[] = [];
  #fractions?: FractionField;
  #sample = -1;
  #contig = "";
  #drafts = new Drafts();

  constructor(selection: Selection) {
    const { filters = ["PASS", "."] } = selection;
    this.#selection = selection;
    this.#filters = filters.includes("*") ? undefined : filters.map((name) => Buffer.from(name));
  }

  header(header: VcfHeader): void {
    const { sample, sampleOptional, af_field } = this.#selection;
    const whole = sample === undefined || (sampleOptional && !header.samples.includes(sample));
    this.#sample = whole ? -1 : sampleColumn(header, sample);
    if (af_field) this.#fractions = new FractionField(this.#selection, header, this.#sample);
    for (const contig of header.contigs) this.declared.add(contig);
  }

  record(record: VcfRecord): void {
    const { bytes, refStart, refEnd, altEnd } = record;
    this.records++;
    if (!this.#passes(record)) {
      this.skipped.filtered++;
      return;
    }
    if (!areBases(bytes, refStart, refEnd)) badAllele("REF", bytes.toString("latin1", refStart, refEnd));
    const alts = countAlts(record);
    const carried = this.#sample >= 0 && record.findFormat(GT, this.#sample) ? this.#genotype(record, alts) : -1;
    for (let alt = 1, start = refEnd + 1, end = start; alt <= alts; alt++, start = ++end) {
      while (end < altEnd && bytes[end] !== COMMA) end++;
      if (!areBases(bytes, start, end)) this.skipped[kindOfAlt(record, start, end)]++;
      else if (equalsRef(record, start, end)) this.skipped.no_variant++;
      else if (carried >= 0 && !this.#carries(carried, alt)) this.skipped.not_carried++;
      else {
        const code = this.speller.encode(bytes, refStart, refEnd, start, end);
        this.lastLine = this.lineOffset + record.line;
        this.#draftsOf(record).add(
          record.position,
          code,
          this.lastLine,
          this.#fractions?.binOf(record, alt, alts) ?? 0,
        );
      }
    }
  }

  #passes(record: VcfRecord): boolean {
    const filters = this.#filters;
    if (!filters) return true;
    for (let at = 0; at < filters.length; at++) if (record.hasFilter(filters[at]!)) return true;
    return false;
  }

  /** Puts GT's allele numbers, of any ploidy, at the start of `#carried`, and returns how many there are. */
  #genotype(record: VcfRecord, alts: number): number {
    const { bytes, valueStart, valueEnd } = record;
    let count = 0;
    for (let at = valueStart, allele = 0; at <= valueEnd; at++) {
      const byte = bytes[at]!;
      if (at === valueEnd || byte === 0x2f || byte === 0x7c) {
        this.#carried[count++] = allele;
        allele = 0;
      } else if (byte !== 0x2e) {
        allele = allele * 10 + byte - 0x30;
        if (byte < 0x30 || byte > 0x39 || allele > alts)
          fail(
            formatProblem("vcf_genotype", "GT is not a list of this record's alleles.", { excerpt: record.value() }),
          );
      }
    }
    return count;
  }

  #carries(count: number, alt: number): boolean {
    for (let at = 0; at < count; at++) if (this.#carried[at] === alt) return true;
    return false;
  }

  #draftsOf({ contig }: VcfRecord): Drafts {
    if (contig !== this.#contig) {
      this.#contig = contig;
      this.#drafts = this.contigs.get(contig) ?? new Drafts();
      if (this.#drafts.count === 0) this.contigs.set(contig, this.#drafts);
    }
    return this.#drafts;
  }
}

function countAlts({ bytes, refEnd, altEnd }: VcfRecord): number {
  let count = 1;
  for (let at = refEnd + 1; at < altEnd; at++) if (bytes[at] === COMMA) count++;
  return count;
}

function equalsRef({ bytes, refStart, refEnd }: VcfRecord, start: number, end: number): boolean {
  if (end - start !== refEnd - refStart) return false;
  for (let at = 0; at < end - start; at++) if ((bytes[refStart + at]! ^ bytes[start + at]!) & 0xdf) return false;
  return true;
}
