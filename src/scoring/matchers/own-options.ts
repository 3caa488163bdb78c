import { MATCHER_NAMES, type MatcherName, type MatchingOptions } from "../options.ts";
import { svOptions } from "./sv/options.ts";
import { DEFAULT_MATCHERS } from "./traits.ts";

/** The options that a matcher takes and some other does not. */
const OWN_OPTIONS: Record<MatcherName, readonly string[]> = {
  allele: ["any_alt"],
  haplotype: [],
  sv: ["any_alt", ...Object.keys(svOptions)],
};

/** The given options that the matcher would pass over, each with the matchers that take it. */
export function misplacedOptions(
  matcher: MatcherName | undefined,
  options: Partial<Record<keyof MatchingOptions, unknown>>,
) {
  const candidates: readonly MatcherName[] = matcher ? [matcher] : DEFAULT_MATCHERS;
  return Object.entries(options)
    .filter(([, value]) => value !== undefined && value !== false)
    .map(([option]) => ({ option, takers: MATCHER_NAMES.filter((it) => OWN_OPTIONS[it].includes(option)) }))
    .filter(({ takers }) => takers.length > 0 && !takers.some((it) => candidates.includes(it)));
}
