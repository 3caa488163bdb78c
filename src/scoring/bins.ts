import { rulesOf } from "./matchers/sv/rules.ts";
import type { MatchingOptions } from "./options.ts";
import { SV_TYPES } from "./reading/shapes.ts";

export class Bins {
  readonly names: string[];
  /** The least value of each bin but the first. */
  readonly #edges: Float64Array;

  constructor(names: string[], edges: readonly number[]) {
    this.names = names;
    this.#edges = Float64Array.from(edges);
  }

  indexOf(value: number): number {
    let index = 0;
    while (index < this.#edges.length && this.#edges[index]! <= value) index++;
    return index;
  }
}

/** Truth variants without a value in the allele-fraction field. */
export const UNKNOWN_FRACTION = "af:unknown";

/** By the number of bases that an indel adds or removes. The default edges are hap.py's. */
export function sizeBins({ size_bins: edges = [5, 15] }: MatchingOptions): Bins {
  return binsAbove(0, edges);
}

/** The first bin also holds the calls under `sizemin` that matched. A breakend has no size, and is in none. */
export function svSizeBins(options: MatchingOptions): Bins {
  const { size_bins: edges = [99, 299, 999, 9999] } = options;
  const { sizemin } = rulesOf(options);
  return binsAbove(
    sizemin - 1,
    edges.filter((edge) => edge >= sizemin),
  );
}

function binsAbove(floor: number, edges: readonly number[]): Bins {
  const names = [floor, ...edges].map((below, index) => {
    const largest = edges[index];
    return `size:${below + 1}${largest === undefined ? "+" : largest === below + 1 ? "" : `-${largest}`}`;
  });
  return new Bins(
    names,
    edges.map((largest) => largest + 1),
  );
}

/** Each bin holds its lower edge, and the last one holds 1 too. */
export function fractionBins({ af_field, af_bins: edges = [0.05, 0.1, 0.2, 0.5] }: MatchingOptions): Bins {
  const names = af_field ? [0, ...edges].map((low, index) => `af:${low}-${edges[index] ?? 1}`) : [];
  return new Bins(names, edges);
}

export const ZYGOSITY_BINS = ["gt:het", "gt:hom"];

export const SV_TYPE_BINS = SV_TYPES.map((type) => `svtype:${type}`);

/** The types that a record can have, and the index of each. */
export const RECORD_TYPES = ["snv", "indel", "sv"] as const;
export const [SNV, INDEL, SV] = [0, 1, 2];
export const VARIANT_TYPES = [...RECORD_TYPES, "all"] as const;

/** The `sample` of the rows that add up all of a study's samples. */
export const POOL = "all";
