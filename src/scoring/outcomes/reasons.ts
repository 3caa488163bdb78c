/** The rules that two structural variants can fail, from the furthest from a match to the closest. */
export const FAILED_RULES = [
  "wrong_type",
  "wrong_size",
  "wrong_mate",
  "wrong_orientation",
  "too_far",
  "low_overlap",
  "wrong_sequence",
] as const;

/** The other side has something close by, which is not the same variant. */
export const NEAR_MISSES = ["wrong_allele", ...FAILED_RULES, "taken"] as const;

/** Why a record has its outcome. Each but `too_small` speaks of the other side: `filtered` means that its record was. */
export const REASONS = [
  ".",
  "by_alleles",
  "wrong_genotype",
  "too_complex",
  "filtered",
  "not_carried",
  "outside_regions",
  "size_limit",
  "too_small",
  "absent",
  ...NEAR_MISSES,
] as const;

export type Reason = (typeof REASONS)[number];
export const REASON = Object.fromEntries(REASONS.map((name, index) => [name, index])) as Record<Reason, number>;

/** By the records of one side. */
export interface Explanation {
  reasons: Uint8Array;
  /** The origin of the other side's record that stands for each record or explains it, or -1. */
  counterparts: Int32Array;
  /** The values of the further columns that the kind of variant has. */
  columns?(record: number): (string | number | undefined)[];
}
