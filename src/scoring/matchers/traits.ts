import { SMALL, STRUCTURAL, type VariantKind } from "../kinds.ts";
import type { MatcherName, MatchingOptions } from "../options.ts";

/** What the rest of benchlock may know of a matcher. It stands apart so that checking a plan loads no matcher. */
export interface MatcherTraits {
  kind: VariantKind;
  needsReference: boolean;
  /** It counts records on each side, and not the alleles that both sides share. */
  countsRecords: boolean;
  /** Its records are the file's. Otherwise each ALT is a record of its own. */
  keepsRecords: boolean;
  comparesGenotypes(options: MatchingOptions): boolean;
}

export const MATCHER_TRAITS: Record<MatcherName, MatcherTraits> = {
  allele: {
    kind: SMALL,
    needsReference: false,
    countsRecords: false,
    keepsRecords: false,
    comparesGenotypes: () => false,
  },
  haplotype: {
    kind: SMALL,
    needsReference: true,
    countsRecords: true,
    keepsRecords: true,
    comparesGenotypes: (it) => !it.ignore_zygosity,
  },
  sv: {
    kind: STRUCTURAL,
    needsReference: false,
    countsRecords: true,
    keepsRecords: false,
    comparesGenotypes: () => false,
  },
};

/** Where no matcher is named, one of these is chosen once the files are read. */
export const DEFAULT_MATCHERS = ["haplotype", "allele"] as const;

export const kindOf = (matcher: MatcherName = DEFAULT_MATCHERS[0]): VariantKind => MATCHER_TRAITS[matcher].kind;
