import { fail } from "../../core/problems.ts";
import { problem } from "../../formats/codes.ts";
import type { VcfRecord } from "../../formats/vcf-record.ts";
import { HET, HOM, POLYPLOID } from "./variants.ts";

const DOT = 0x2e;
const isSeparator = (byte: number) => byte === 0x2f || byte === 0x7c;

/** One sample's GT, of any ploidy. A missing allele reads as REF, and phase is not kept. */
export class Genotype {
  /** Its zygosity and ploidy, as an entry's flags. One allele alone is homozygous. */
  flags = 0;
  readonly #alleles: number[] = [];
  #ploidy = 0;

  /** Reads the value that the record found last. False when it is not a list of the record's alleles. */
  read({ bytes, valueStart, valueEnd }: VcfRecord, alts: number): boolean {
    const alleles = this.#alleles;
    let ploidy = 0;
    let same = true;
    // VCF 4.4 allows a separator before the first allele too.
    for (let at = valueStart + Number(isSeparator(bytes[valueStart]!)); at < valueEnd; at++) {
      const start = at;
      let allele = 0;
      if (bytes[at] === DOT) at++;
      else
        for (; at < valueEnd && bytes[at]! >= 0x30 && bytes[at]! <= 0x39; at++)
          allele = allele * 10 + bytes[at]! - 0x30;
      if (at === start || allele > alts || (at < valueEnd && (!isSeparator(bytes[at]!) || at + 1 === valueEnd)))
        return false;
      alleles[ploidy++] = allele;
      same &&= allele === alleles[0];
    }
    this.#ploidy = ploidy;
    this.flags = (same ? HOM : HET) | (ploidy > 2 ? POLYPLOID : 0);
    return true;
  }

  carries(alt: number): boolean {
    for (let at = 0; at < this.#ploidy; at++) if (this.#alleles[at] === alt) return true;
    return false;
  }
}

/** Whether the GT that the record found last names no allele at all, as `./.` does. */
export const isMissing = (record: VcfRecord): boolean => /^[./|]*$/.test(record.value());

export function badGenotype(record: VcfRecord): never {
  return fail(problem("vcf_genotype", "GT is not a list of this record's alleles.", { excerpt: record.value() }));
}
