import type { MatcherName, MatchingOptions } from "../options.ts";

/** What the rest of benchlock may know of a matcher. It stands apart so that checking a plan loads no matcher. */
export interface MatcherTraits {
  needsReference: boolean;
  /** It counts records on each side, and not the alleles that both sides share. */
  countsRecords: boolean;
  comparesGenotypes(options: MatchingOptions): boolean;
}

export const MATCHER_TRAITS: Record<MatcherName, MatcherTraits> = {
  allele: { needsReference: false, countsRecords: false, comparesGenotypes: () => false },
  haplotype: { needsReference: true, countsRecords: true, comparesGenotypes: (it) => !it.ignore_zygosity },
};
