import { fail, type Problem } from "../core/problems.ts";
import { problem } from "./codes.ts";
import { MATCHER_TRAITS } from "./matchers/traits.ts";
import type { MatcherName, MatchingOptions } from "./options.ts";
import type { VariantSet } from "./reading/variant-set.ts";
import type { ScoreRequest } from "./request.ts";

export function defaultMatcher({ any_alt }: MatchingOptions, sides: readonly { genotyped: boolean }[]): MatcherName {
  return !any_alt && sides.every(({ genotyped }) => genotyped) ? "haplotype" : "allele";
}

export function requireReference({ reference }: ScoreRequest, matcher: MatcherName): void {
  if (reference || !MATCHER_TRAITS[matcher].needsReference) return;
  const hint = "Give --reference, or give --match allele to compare alleles and leave genotypes unchecked.";
  fail(
    problem("reference_needed", "Genotypes are compared by matching haplotypes, which needs the reference.", { hint }),
  );
}

/** Without genotypes, every one would be wrong or none would be checked. */
export function genotypeProblems(
  matcher: MatcherName,
  options: MatchingOptions,
  sets: readonly VariantSet[],
): Problem[] {
  const hint = "Match alleles instead (--match allele, or `allele-match` in a plan), or ignore zygosity.";
  return sets
    .filter(({ genotyped, used }) => MATCHER_TRAITS[matcher].comparesGenotypes(options) && !genotyped && used.size > 0)
    .map(({ files: [file] }) =>
      problem("genotypes_absent", "Genotypes are to be compared, and the file has none.", { file, hint }),
    );
}
