import type { Regions } from "../formats/regions.ts";
import type { AlleleSet } from "./allele-set.ts";
import { altLength, refLength } from "./alleles.ts";
import { fractionBins, sizeBins, UNKNOWN_FRACTION, VARIANT_TYPES } from "./bins.ts";
import { FN, FP, matchAlleles, Sweep, TP, type Visit } from "./match.ts";
import type { MatchingOptions } from "./options.ts";
import type { Counts, VariantType } from "./rows.ts";

export interface Scope {
  /** Everywhere, when absent. */
  regions?: Regions;
  confident?: Regions;
  strata: ReadonlyMap<string, Regions>;
}

export interface Tally {
  counts: Counts[];
  truthOutside: number;
  queryOutside: number;
  /** Truth variants in the confident regions and outside the scored ones. */
  truthLeftOut: number;
}

/** Each stratum has a count for each of three outcomes, for SNVs and then for indels. */
const INDEL = 3;
const STRATUM = 6;

/** Counts outcomes in every stratum. `also` sees each allele inside the regions. */
export function tally(
  truth: AlleleSet,
  query: AlleleSet,
  scope: Scope,
  options: MatchingOptions,
  also?: (contig: string) => Visit,
): Tally {
  const sizes = sizeBins(options);
  const fractions = [UNKNOWN_FRACTION, ...fractionBins(options).names];
  const table = (strata: number) => new Uint32Array(strata * STRATUM);
  const [total, outside, leftOut] = [table(1), table(1), table(1)];
  const [bySize, byFraction, byRegion] = [table(sizes.names.length), table(fractions.length), table(scope.strata.size)];

  matchAlleles(truth, query, (contig) => {
    const scored = scope.regions && new Sweep(scope.regions.get(contig));
    const confident = new Sweep(scope.confident?.get(contig));
    const strata = [...scope.strata.values()].map((regions) => new Sweep(regions.get(contig)));
    const visit = also?.(contig);
    return (outcome, position, spellings, code, bin) => {
      const length = refLength(spellings, code);
      if (scored && !scored.overlaps(position, length)) {
        outside[outcome]!++;
        if (confident.overlaps(position, length)) leftOut[outcome]!++;
        return;
      }
      const size = Math.abs(length - altLength(spellings, code));
      const cell = size === 0 ? outcome : INDEL + outcome;
      total[cell]!++;
      byFraction[bin * STRATUM + cell]!++;
      if (size > 0) bySize[sizes.indexOf(size) * STRATUM + cell]!++;
      for (let at = 0; at < strata.length; at++)
        if (strata[at]!.overlaps(position, length)) byRegion[at * STRATUM + cell]!++;
      visit?.(outcome, position, spellings, code, bin);
    };
  });

  const recallOnly = countsOf(byFraction, fractions).map((counts) => ({ ...counts, fp: null }));
  const unknown = recallOnly.splice(0, VARIANT_TYPES.length);
  return {
    counts: [
      ...countsOf(total, ["all"]),
      ...countsOf(bySize, sizes.names, ["indel"]),
      ...recallOnly,
      ...(options.af_field && unknown.some(({ tp, fn }) => tp + fn > 0) ? unknown : []),
      ...countsOf(byRegion, [...scope.strata.keys()]),
    ],
    truthOutside: outside[TP]! + outside[FN]!,
    queryOutside: outside[TP]! + outside[FP]!,
    truthLeftOut: leftOut[TP]! + leftOut[FN]!,
  };
}

function countsOf(table: Uint32Array, strata: string[], types: readonly VariantType[] = VARIANT_TYPES): Counts[] {
  return strata.flatMap((stratum, index) =>
    types.map((type) => {
      const count = (outcome: number) =>
        (type === "indel" ? 0 : table[index * STRATUM + outcome]!) +
        (type === "snv" ? 0 : table[index * STRATUM + INDEL + outcome]!);
      return { type, stratum, tp: count(TP), fp: count(FP), fn: count(FN) };
    }),
  );
}
