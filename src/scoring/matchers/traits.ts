import { SMALL, STRUCTURAL, type VariantKind } from "../kinds.ts";
import { MATCHER_NAMES, type MatcherName, type MatchingOptions } from "../options.ts";
import { svOptions } from "./sv/options.ts";

type OptionName = keyof MatchingOptions;

/** What the rest of benchlock may know of a matcher. It stands apart so that checking a plan loads no matcher. */
export interface MatcherTraits {
  kind: VariantKind;
  needsReference: boolean;
  /** It counts records on each side, and not the alleles that both sides share. */
  countsRecords: boolean;
  /** Its records are the file's. Otherwise each ALT is a record of its own. */
  keepsRecords: boolean;
  comparesGenotypes(options: MatchingOptions): boolean;
  /** The options that it takes and some other matcher does not. */
  ownOptions: readonly OptionName[];
}

export const MATCHER_TRAITS: Record<MatcherName, MatcherTraits> = {
  allele: {
    ...{ kind: SMALL, needsReference: false, countsRecords: false, keepsRecords: false },
    comparesGenotypes: () => false,
    ownOptions: ["any_alt"],
  },
  haplotype: {
    ...{ kind: SMALL, needsReference: true, countsRecords: true, keepsRecords: true },
    comparesGenotypes: (it) => !it.ignore_zygosity,
    ownOptions: [],
  },
  sv: {
    ...{ kind: STRUCTURAL, needsReference: false, countsRecords: true, keepsRecords: false },
    comparesGenotypes: () => false,
    ownOptions: ["any_alt", ...(Object.keys(svOptions) as OptionName[])],
  },
};

/** Where no matcher is named, one of these is chosen once the files are read. */
const DEFAULT_MATCHERS = ["haplotype", "allele"] as const;

export const kindOf = (matcher: MatcherName = DEFAULT_MATCHERS[0]): VariantKind => MATCHER_TRAITS[matcher].kind;

/** The given options that the matcher would pass over, each with the matchers that take it. */
export function misplacedOptions(matcher: MatcherName | undefined, options: Partial<Record<OptionName, unknown>>) {
  const given = (Object.keys(options) as OptionName[]).filter(
    (it) => options[it] !== undefined && options[it] !== false,
  );
  const candidates: readonly MatcherName[] = matcher ? [matcher] : DEFAULT_MATCHERS;
  return given
    .map((option) => ({ option, takers: MATCHER_NAMES.filter((it) => MATCHER_TRAITS[it].ownOptions.includes(option)) }))
    .filter(({ takers }) => takers.length > 0 && !takers.some((it) => candidates.includes(it)));
}
