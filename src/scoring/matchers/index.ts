import type { MatcherName } from "../options.ts";
import { alleleMatcher } from "./allele/index.ts";
import { haplotypeMatcher } from "./haplotype/index.ts";
import type { Matcher } from "./matcher.ts";
import { svMatcher } from "./sv/index.ts";

export const MATCHERS: Record<MatcherName, Matcher> = {
  allele: alleleMatcher,
  haplotype: haplotypeMatcher,
  sv: svMatcher,
};
