import { fail } from "../../core/problems.ts";
import { problem } from "../../formats/codes.ts";
import { listSamples, sampleColumn, type VcfHeader, type VcfVisitor } from "../../formats/vcf.ts";
import { FormatKey, type VcfRecord } from "../../formats/vcf-record.ts";
import type { MatchingOptions } from "../options.ts";
import { BlockWriter } from "./blocks.ts";
import { encodeBases, encodeOther, encodeShaped, writeNote } from "./encode.ts";
import { Field } from "./fields.ts";
import { Filters } from "./filters.ts";
import { FractionField } from "./fractions.ts";
import { badGenotype, Genotype, isMissing } from "./genotype.ts";
import { areBases, BASE, badAllele, keepsFirstBase, kindOfAlt } from "./letters.ts";
import { readShape } from "./shapes.ts";
import {
  BIN_SHIFT,
  COUNTS,
  FILTERED,
  LATER_ALT,
  NO_VARIANT,
  NOT_CARRIED,
  PADDED,
  SYMBOLIC,
  type Variants,
} from "./variants.ts";

const COMMA = 0x2c;
const GT = new FormatKey("GT");

/** Which of a VCF's alleles count, and what to keep of them. */
export interface Selection extends Pick<MatchingOptions, "af_field" | "af_bins" | "any_alt"> {
  filters?: string[];
  sample?: string;
  /** A file without that sample is read as if none were named. */
  sampleOptional?: boolean;
  /** The field that ranks calls. */
  rankBy?: string;
  /** Also keep what does not count, and each record's note, so that outcomes can be explained. */
  explain?: boolean;
  /** See `VariantKind`. */
  structural?: boolean;
}

/** Applies the rules of which calls count to each record, and keeps its ALTs as entries. */
export class Collector implements VcfVisitor {
  readonly blocks = new BlockWriter();
  readonly declared = new Set<string>();
  /** The file and line of each contig's first record that counts. */
  readonly used = new Map<string, { file: number; line: number }>();
  /** By state. Filtered counts records, and the others alleles. */
  readonly tally = new Float64Array(8);
  /** Of the records with an allele that counts: how many have a GT, a rank and an allele fraction. */
  readonly having = { genotype: 0, rank: 0, fraction: 0 };
  records = 0;
  mostSamples = 0;
  readonly #selection: Selection;
  readonly #filters: Filters;
  readonly #rank?: Field;
  readonly #genotype = new Genotype();
  /** The state of each ALT of the record, and where it ends. */
  readonly #states: number[] = [];
  readonly #ends: number[] = [];
  #fractions?: FractionField;
  /** Set while a file has several samples and none is chosen. */
  #unchosen?: string[];
  #contig = "";

  constructor(selection: Selection) {
    this.#selection = selection;
    this.#filters = new Filters(selection.filters);
    this.#rank = selection.rankBy === undefined ? undefined : new Field(selection.rankBy);
  }

  header(header: VcfHeader): number {
    const { sample, sampleOptional, af_field } = this.#selection;
    const { samples, contigs } = header;
    const named = sample !== undefined && (!sampleOptional || samples.includes(sample));
    const column = named ? sampleColumn(header, sample) : samples.length === 1 ? 0 : -1;
    this.#unchosen = column < 0 ? samples : undefined;
    this.mostSamples = Math.max(this.mostSamples, samples.length);
    if (af_field) this.#fractions = new FractionField(this.#selection, header, column);
    for (const contig of contigs) this.declared.add(contig);
    return column;
  }

  record(record: VcfRecord): void {
    this.records++;
    const filtered = this.#filters.reject(record);
    const hasGenotype = !this.#selection.any_alt && record.findFormat(GT);
    if (hasGenotype && record.sample < 0) {
      this.#askForSample();
      return;
    }
    const genotyped = hasGenotype && !(this.#selection.structural && isMissing(record));
    if (filtered) this.tally[FILTERED]!++;
    if (filtered && !this.#selection.explain) return;
    if (!filtered && this.#keepSnv(record, genotyped)) return;
    const alts = this.#classify(record, filtered);
    if (alts === 0) return;
    if (!genotyped || this.#genotype.read(record, alts)) this.#keep(record, alts, filtered, genotyped);
    else if (!filtered) badGenotype(record);
  }

  /** Most records are one SNV that the sample carries, and need none of the care that the others do. */
  #keepSnv(record: VcfRecord, genotyped: boolean): boolean {
    const { bytes, refStart, altEnd } = record;
    const ref = BASE[bytes[refStart]!]!;
    const alt = BASE[bytes[altEnd - 1]!]!;
    if (altEnd - refStart !== 3 || ref === 0 || alt === 0 || ref === alt || this.#fractions) return false;
    if (genotyped && !(this.#genotype.read(record, 1) && this.#genotype.carries(1))) return false;
    const list = this.blocks.listFor(record.contig);
    list.add(record.position, (ref << 8) | alt, genotyped ? this.#genotype.flags : 0);
    this.tally[COUNTS]!++;
    this.#describe(record, list, list.count - 1, COUNTS, genotyped);
    return true;
  }

  /** Says so once for a file, and not for each of its records. */
  #askForSample(): void {
    const samples = this.#unchosen;
    this.#unchosen = undefined;
    if (!samples) return;
    const hint =
      "Name one: with --sample or --truth-sample, or in a plan with a comparator's `sample` or `truth_sample`. To count every ALT whatever the genotypes, give --any-alt.";
    const message = `The file has genotypes of ${samples.length} samples, and none was named.`;
    fail(problem("vcf_sample_needed", message, { excerpt: listSamples(samples), hint }));
  }

  /** Finds what each ALT is. Returns how many there are, or 0 for a record with nothing to keep. */
  #classify(record: VcfRecord, filtered: boolean): number {
    const { bytes, refStart, refEnd, altEnd } = record;
    let alts = 0;
    let variants = 0;
    for (let start = refEnd + 1, end = start; start <= altEnd; start = ++end) {
      while (end < altEnd && bytes[end] !== COMMA) end++;
      const bases = areBases(bytes, start, end);
      const state = !bases ? kindOfAlt(record, start, end) : equalsRef(record, start, end) ? NO_VARIANT : COUNTS;
      if (state === undefined) return filtered ? 0 : badAllele("ALT", bytes.toString("latin1", start, end));
      if (state !== NO_VARIANT) variants++;
      this.#ends[alts] = end;
      this.#states[alts++] = state;
    }
    // The REF of a gVCF's block can be a dot.
    if (variants > 0 && !areBases(bytes, refStart, refEnd))
      return filtered ? 0 : badAllele("REF", bytes.toString("latin1", refStart, refEnd));
    if (!filtered) this.tally[NO_VARIANT]! += alts - variants;
    return variants && alts;
  }

  #keep(record: VcfRecord, alts: number, filtered: boolean, genotyped: boolean): void {
    const { explain, structural } = this.#selection;
    const list = this.blocks.listFor(record.contig);
    const { spellings, count: first } = list;
    const shared = (genotyped ? this.#genotype.flags : 0) | (this.#isPadded(record, alts) ? PADDED : 0);
    let counts = false;
    for (let alt = 0, start = record.refEnd + 1; alt < alts; start = this.#ends[alt++]! + 1) {
      const end = this.#ends[alt]!;
      const shape = structural && this.#states[alt] !== NO_VARIANT && readShape(record, start, end, alt, alts);
      const kind = shape ? COUNTS : this.#states[alt]!;
      const carried = !genotyped || this.#genotype.carries(alt + 1);
      const state = kind === NO_VARIANT ? kind : !carried ? NOT_CARRIED : filtered ? FILTERED : kind;
      if (!filtered && kind !== NO_VARIANT) this.tally[state]!++;
      if (state !== COUNTS && state !== SYMBOLIC && !explain) continue;
      const code = shape
        ? encodeShaped(spellings, record, start, end, shape)
        : (kind === COUNTS ? encodeBases : encodeOther)(spellings, record, start, end);
      const bin = state === COUNTS ? (this.#fractions?.binOf(record, alt + 1, alts) ?? 0) : 0;
      if (bin > 0) this.having.fraction++;
      counts ||= state === COUNTS;
      list.add(record.position, code, state | shared | (list.count > first ? LATER_ALT : 0) | (bin << BIN_SHIFT));
    }
    this.#describe(record, list, first, counts ? COUNTS : filtered ? FILTERED : NOT_CARRIED, genotyped);
  }

  /** Gives a record's entries their details, and notes what it has if it counts. */
  #describe(record: VcfRecord, { details, count }: Variants, first: number, state: number, genotyped: boolean): void {
    const { explain } = this.#selection;
    const rank = state === COUNTS && this.#rank ? this.#rank.number(record) : Number.NaN;
    const note = explain ? writeNote(details, record, state === FILTERED ? this.#filters : undefined) : 0;
    for (let entry = first; entry < count; entry++) {
      if (this.#rank) details.rank(entry, rank);
      if (explain) details.note(entry, note);
    }
    if (state !== COUNTS) return;
    const { contig, line } = record;
    if (genotyped) this.having.genotype++;
    if (!Number.isNaN(rank)) this.having.rank++;
    if (contig !== this.#contig && !this.used.has(contig)) this.used.set(contig, { file: this.blocks.file, line });
    this.#contig = contig;
  }

  #isPadded({ bytes, refStart, refEnd }: VcfRecord, alts: number): boolean {
    for (let alt = 0, start = refEnd + 1; alt < alts; start = this.#ends[alt++]! + 1)
      if (this.#states[alt] !== NO_VARIANT && !keepsFirstBase(bytes[refStart]!, bytes[start]!)) return false;
    return true;
  }
}

function equalsRef({ bytes, refStart, refEnd }: VcfRecord, start: number, end: number): boolean {
  if (end - start !== refEnd - refStart) return false;
  for (let at = 0; at < end - start; at++) if (BASE[bytes[refStart + at]!] !== BASE[bytes[start + at]!]) return false;
  return true;
}
