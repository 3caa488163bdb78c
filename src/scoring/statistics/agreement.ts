import { proportion } from "../counting/intervals.ts";
import type { Agreement, Row } from "../rows.ts";

/**
 * From the scores of one replicate with the other as its truth. A site whose genotypes differ is an error of both
 * sides there, and one disagreement here. Where the sides spell the same haplotypes in more or fewer records, the
 * fewer count, so that the order of the two does not matter.
 */
export function agreementOf({ tp, fn, fp, query_tp = tp, fp_genotype = 0 }: Row) {
  const [shared, other_genotype] = [Math.min(tp, query_tp), Math.min(fn, fp_genotype)];
  const [only_first, only_second] = [fn - other_genotype, (fp ?? 0) - other_genotype];
  const { point, low, high } = proportion(shared, other_genotype + only_first + only_second);
  return {
    ...{ shared, other_genotype, only_first, only_second },
    ...{ agreement: point, agreement_low: low, agreement_high: high },
  } satisfies Partial<Agreement>;
}
