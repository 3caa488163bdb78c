import { compareAlleles } from "../reading/spellings.ts";
import type { Variants } from "../reading/variants.ts";

/** Steps through the records of both sides in order of position, and takes two of one spelling together. */
export class Pairs {
  /** The truth's record and the call. An absent one is -1. */
  record = -1;
  call = -1;
  readonly #truth: Variants;
  readonly #query: Variants;
  #nextRecord = 0;
  #nextCall = 0;

  constructor(truth: Variants, query: Variants) {
    this.#truth = truth;
    this.#query = query;
  }

  /** False after the last. */
  next(): boolean {
    const truth = this.#truth;
    const query = this.#query;
    const t = this.#nextRecord;
    const q = this.#nextCall;
    const truthDone = t >= truth.count;
    const queryDone = q >= query.count;
    if (truthDone && queryDone) return false;
    const truthEnd = truth.recordEnd(t);
    const callEnd = query.recordEnd(q);
    let order = truthDone
      ? 1
      : queryDone
        ? -1
        : truth.positions[t]! - query.positions[q]! || truthEnd - t - (callEnd - q);
    for (let at = 0; order === 0 && t + at < truthEnd; at++)
      order = compareAlleles(truth.spellings, truth.codes[t + at]!, query.spellings, query.codes[q + at]!);
    this.record = order <= 0 ? t : -1;
    this.call = order >= 0 ? q : -1;
    if (order <= 0) this.#nextRecord = truthEnd;
    if (order >= 0) this.#nextCall = callEnd;
    return true;
  }
}
