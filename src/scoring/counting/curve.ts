import type { VariantType } from "../rows.ts";
import type { Curve } from "../scores.ts";
import { addInto, CELLS, countsOf } from "./cells.ts";

const MAX_POINTS = 40;

/** Counts by rank, in buckets of ranks that agree in their first two or three digits. After the cells, the lowest rank. */
export type RankCounts = Map<number, Float64Array>;

const NO_BUCKET = new Float64Array(0);
const asFloat = new Float32Array(1);
const asBits = new Int32Array(asFloat.buffer);

/** Counts into buckets, and keeps the last ones used at hand: a map is slow to ask for each of millions of records. */
export class RankCounter {
  readonly #buckets: RankCounts;
  readonly #keys: Int32Array;
  readonly #recent: Float64Array[];

  constructor(buckets: RankCounts, records: number) {
    const slots = records < 1024 ? 4 : 1024;
    this.#keys = new Int32Array(slots).fill(-1);
    this.#recent = new Array(slots).fill(NO_BUCKET);
    this.#buckets = buckets;
  }

  count(rank: number, cell: number): void {
    if (Number.isNaN(rank)) return;
    asFloat[0] = rank;
    const key = asBits[0]! >>> 16;
    const slot = key & (this.#keys.length - 1);
    if (this.#keys[slot] !== key) {
      if (!this.#buckets.has(key)) this.#buckets.set(key, new Float64Array(CELLS + 1).fill(rank, CELLS));
      this.#recent[slot] = this.#buckets.get(key)!;
      this.#keys[slot] = key;
    }
    const bucket = this.#recent[slot]!;
    bucket[cell]!++;
    if (rank < bucket[CELLS]!) bucket[CELLS] = rank;
  }
}

export function addRankCounts(sums: RankCounts, more: RankCounts): void {
  for (const [key, bucket] of more) {
    const sum = sums.get(key);
    if (sum) addInto(sum.subarray(0, CELLS), bucket);
    sums.set(key, sum?.fill(Math.min(sum[CELLS]!, bucket[CELLS]!), CELLS) ?? bucket);
  }
}

/** Recall and precision of the calls from each rank up, at ranks that spread the points along both axes. */
export function curvesOf(
  buckets: RankCounts,
  totals: Float64Array,
  types: readonly VariantType[],
): Pick<Curve, "type" | "points">[] {
  const kept = new Float64Array(CELLS);
  const steps = [...buckets.values()]
    .sort((a, b) => b[CELLS]! - a[CELLS]!)
    .map((bucket) => {
      addInto(kept, bucket);
      return { min: Number(bucket[CELLS]!.toPrecision(7)), cells: kept.slice() };
    });
  return types.flatMap((type) => {
    const [total, ranked] = [countsOf(totals, type, true), countsOf(kept, type, true)];
    const truths = total.tp + total.fn;
    const points: Curve["points"] = [];
    let covered = 0;
    for (const { min, cells } of steps) {
      const { tp, fp, query_tp = 0 } = countsOf(cells, type, true);
      const shares = [tp / ranked.tp, fp / ranked.fp].filter((share) => !Number.isNaN(share));
      const progress = Math.ceil((shares.reduce((a, b) => a + b, 0) / shares.length) * (MAX_POINTS - 1));
      const last = tp === ranked.tp && fp === ranked.fp && covered < MAX_POINTS;
      if (truths === 0 || query_tp + fp === 0 || !(progress > covered || last)) continue;
      covered = last ? MAX_POINTS : progress;
      points.push({ min, tp, fp, recall: tp / truths, precision: query_tp / (query_tp + fp) });
    }
    return points.length > 0 ? [{ type, points }] : [];
  });
}
