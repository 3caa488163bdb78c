import { fail } from "../../core/problems.ts";
import type { VcfHeader } from "../../formats/vcf.ts";
import type { VcfRecord } from "../../formats/vcf-record.ts";
import { type Bins, fractionBins } from "../bins.ts";
import { problem } from "../codes.ts";
import type { MatchingOptions } from "../options.ts";
import { Field, refuseDecimalComma } from "./fields.ts";

/** Reads the truth's allele fractions from an INFO or FORMAT field. */
export class FractionField {
  readonly #field: Field;
  readonly #bins: Bins;
  readonly #perAllele: boolean;

  constructor(options: MatchingOptions, { samples, perAllele }: VcfHeader, sample: number) {
    this.#field = new Field(options.af_field!);
    this.#bins = fractionBins(options);
    this.#perAllele = perAllele.has(this.#field.name);
    if (this.#field.ofSample && sample < 0) {
      const message = `${this.#field.name} needs one sample, and the truth has ${samples.length}.`;
      fail(problem("allele_fraction_absent", message, { hint: "Name the truth's sample, or an INFO field." }));
    }
  }

  /** The bin, counted from 1, of the record's `alt`-th ALT; 0 when it has no value. */
  binOf(record: VcfRecord, alt: number, alts: number): number {
    if (!this.#field.find(record)) return 0;
    const written = record.value();
    const text = written.includes(",") ? this.#fromList(written, alt, alts) : written;
    if (text === "" || text === ".") return 0;
    const fraction = text?.endsWith("%") ? Number(`${text.slice(0, -1)}e-2`) : Number(text);
    if (fraction >= 0 && fraction <= 1) return this.#bins.indexOf(fraction) + 1;
    const hint = "The field must hold one fraction, or one for each allele.";
    const message = `${this.#field.name} is not a number from 0 to 1.`;
    return fail(problem("allele_fraction_invalid", message, { excerpt: written, hint }));
  }

  /** A list has a value for each ALT, and may have REF's before them. */
  #fromList(written: string, alt: number, alts: number): string | undefined {
    // The only lists of two whole fractions are of 0 and 1, and they need a second ALT or a header to be told from 0.1.
    if (!(/^[01],[01]$/.test(written) && (alts === 2 || this.#perAllele)))
      refuseDecimalComma(this.#field.name, written);
    const values = written.split(",");
    return values.length === alts ? values[alt - 1] : values.length === alts + 1 ? values[alt] : undefined;
  }
}
