import { fractionBins, RECORD_TYPES, UNKNOWN_FRACTION, ZYGOSITY_BINS } from "../bins.ts";
import type { VariantKind } from "../kinds.ts";
import type { MatchingOptions } from "../options.ts";
import { BIN_SHIFT, HET, type Variants, ZYGOSITY } from "../reading/variants.ts";

/** A text for each false or missed record of one side. It is empty when there is nothing to say. */
export type ErrorStrata = (record: number) => string;

/** The allele-fraction bin of the record's first allele that counts. */
export function fractionOf(variants: Variants, record: number): number {
  let entry = record;
  while (!variants.counts(entry)) entry++;
  return variants.flags[entry]! >> BIN_SHIFT;
}

/** An index into `ZYGOSITY_BINS`, or -1. */
export function zygosityOf({ flags }: Variants, record: number): number {
  return flags[record]! & ZYGOSITY ? (flags[record]! & HET ? 0 : 1) : -1;
}

/** Names the bins whose rows count an error, and then gives its `stratifications`. */
export function errorStrata(
  variants: Variants,
  side: "truth" | "query",
  { kind, countsRecords }: { kind: VariantKind; countsRecords: boolean },
  options: MatchingOptions,
  stratifications?: ErrorStrata,
): ErrorStrata {
  const bins = kind.bins(options);
  const hits = new Float64Array(bins.names.length);
  const fractions = side === "truth" && options.af_field ? [UNKNOWN_FRACTION, ...fractionBins(options).names] : [];
  return (record) => {
    hits.fill(0);
    if (RECORD_TYPES[kind.typeOf(variants, record)] === kind.binned) bins.count(hits, 1, variants, record, 0);
    return [
      ...bins.names.filter((_, bin) => hits[bin]),
      countsRecords && ZYGOSITY_BINS[zygosityOf(variants, record)],
      fractions[fractionOf(variants, record)],
      stratifications?.(record),
    ]
      .filter(Boolean)
      .join(",");
  };
}
