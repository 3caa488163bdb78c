import { RECORD_TYPES } from "../bins.ts";
import type { Counts, VariantType } from "../rows.ts";

/** A stratum has these counts for each type of record in turn. A false call with the right allele has a cell of its own. */
export const TP = 0;
export const FN = 1;
export const QUERY_TP = 2;
export const FP_ALLELE = 3;
export const FP_GENOTYPE = 4;
export const TYPE_CELLS = 5;
export const CELLS = RECORD_TYPES.length * TYPE_CELLS;

export function addInto(sums: Float64Array, more: Float64Array): void {
  for (let at = 0; at < sums.length; at++) sums[at]! += more[at]!;
}

/** One stratum's counts for one type. Where both sides count the same alleles, `tp` serves for both. */
export function countsOf(cells: Float64Array, type: VariantType, countsRecords: boolean) {
  const count = (cell: number) =>
    RECORD_TYPES.reduce(
      (sum, it, index) => sum + (type === it || type === "all" ? cells[index * TYPE_CELLS + cell]! : 0),
      0,
    );
  return {
    tp: count(TP),
    fp: count(FP_ALLELE) + count(FP_GENOTYPE),
    fn: count(FN),
    ...(countsRecords && { query_tp: count(QUERY_TP), fp_genotype: count(FP_GENOTYPE) }),
  };
}

/** The rows of a table whose strata have these names. */
export function rowsOf(
  table: Float64Array,
  strata: readonly string[],
  countsRecords: boolean,
  types: readonly VariantType[],
): Counts[] {
  return strata.flatMap((stratum, index) =>
    types.map((type) => ({ type, stratum, ...countsOf(table.subarray(index * CELLS), type, countsRecords) })),
  );
}
