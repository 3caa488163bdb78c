import { fail } from "../core/problems.ts";
import type { VcfHeader } from "../formats/vcf.ts";
import type { VcfRecord } from "../formats/vcf-record.ts";
import { type Bins, fractionBins } from "./bins.ts";
import { problem } from "./codes.ts";
import type { MatchingOptions } from "./options.ts";

/** Reads the truth's allele fractions from an INFO or FORMAT field. */
export class FractionField {
  readonly #name: string;
  readonly #key: Buffer;
  readonly #bins: Bins;
  /** Undefined for an INFO field. */
  readonly #sample?: number;

  constructor(options: MatchingOptions, { samples }: VcfHeader, namedSample: number) {
    this.#name = options.af_field!;
    const [column, key] = this.#name.split("/");
    this.#key = Buffer.from(key!);
    this.#bins = fractionBins(options);
    if (column === "INFO") return;
    this.#sample = Math.max(0, namedSample);
    if (namedSample < 0 && samples.length !== 1) {
      const message = `${this.#name} needs one sample, and the truth has ${samples.length}.`;
      fail(problem("allele_fraction_absent", message, { hint: "Name the truth's sample, or an INFO field." }));
    }
  }

  /** The bin, counted from 1, of the record's `alt`-th ALT; 0 when it has no value. */
  binOf(record: VcfRecord, alt: number, alts: number): number {
    if (!(this.#sample === undefined ? record.findInfo(this.#key) : record.findFormat(this.#key, this.#sample)))
      return 0;
    const written = record.value();
    const text = written.includes(",") ? valueFor(written.split(","), alt, alts) : written;
    if (text === "" || text === ".") return 0;
    const fraction = text?.endsWith("%") ? Number(`${text.slice(0, -1)}e-2`) : Number(text);
    if (fraction >= 0 && fraction <= 1) return this.#bins.indexOf(fraction) + 1;
    const hint = "The field must hold one fraction, or one for each allele.";
    return fail(
      problem("allele_fraction_invalid", `${this.#name} is not a number from 0 to 1.`, { excerpt: written, hint }),
    );
  }
}

/** A list has a value for each ALT, and may have REF's before them. */
function valueFor(values: string[], alt: number, alts: number): string | undefined {
  return values.length === alts ? values[alt - 1] : values.length === alts + 1 ? values[alt] : undefined;
}
