import { compareAlleles } from "../reading/spellings.ts";
import type { Variants } from "../reading/variants.ts";

/** Visits the records of both sides in order of position, and two of one spelling together. An absent one is -1. */
export function eachPair(truth: Variants, query: Variants, visit: (truthRecord: number, call: number) => void): void {
  for (let t = 0, q = 0; t < truth.count || q < query.count; ) {
    const truthEnd = truth.recordEnd(t);
    const callEnd = query.recordEnd(q);
    let order =
      t >= truth.count
        ? 1
        : q >= query.count
          ? -1
          : truth.positions[t]! - query.positions[q]! || truthEnd - t - (callEnd - q);
    for (let at = 0; order === 0 && t + at < truthEnd; at++)
      order = compareAlleles(truth.spellings, truth.codes[t + at]!, query.spellings, query.codes[q + at]!);
    visit(order <= 0 ? t : -1, order >= 0 ? q : -1);
    if (order <= 0) t = truthEnd;
    if (order >= 0) q = callEnd;
  }
}
