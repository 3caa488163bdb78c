import type { Intervals } from "../formats/regions.ts";
import type { AlleleSet } from "./allele-set.ts";
import { compareAlleles, type Range, type Spellings } from "./alleles.ts";

export const TP = 0;
export const FP = 1;
export const FN = 2;
export type Outcome = typeof TP | typeof FP | typeof FN;

/** Gets each allele of one contig once, in order of position. `bin` is the truth's allele-fraction bin, or 0. */
export type Visit = (outcome: Outcome, position: number, spellings: Spellings, code: number, bin: number) => void;

const NO_ALLELES: Range = [0, 0];

/** Walks two sets side by side. The truth's contigs come first, in its own order. */
export function matchAlleles(truth: AlleleSet, query: AlleleSet, visitorFor: (contig: string) => Visit): void {
  for (const contig of new Set([...truth.contigs.keys(), ...query.contigs.keys()])) {
    const [ours, theirs] = [truth.contigs.get(contig) ?? NO_ALLELES, query.contigs.get(contig) ?? NO_ALLELES];
    merge(truth, ours, query, theirs, visitorFor(contig));
  }
}

function merge(truthSet: AlleleSet, truthRange: Range, querySet: AlleleSet, queryRange: Range, visit: Visit): void {
  const { columns: truth, spellings: ours } = truthSet;
  const { columns: query, spellings: theirs } = querySet;
  const [truths, queries] = [truthRange[1], queryRange[1]];
  for (let t = truthRange[0], q = queryRange[0]; t < truths || q < queries; ) {
    const order =
      t === truths
        ? 1
        : q === queries
          ? -1
          : truth.positions[t]! - query.positions[q]! || compareAlleles(ours, truth.codes[t]!, theirs, query.codes[q]!);
    if (order > 0) visit(FP, query.positions[q]!, theirs, query.codes[q]!, 0);
    else visit(order === 0 ? TP : FN, truth.positions[t]!, ours, truth.codes[t]!, truth.bins[t]!);
    if (order <= 0) t++;
    if (order >= 0) q++;
  }
}

/** Tells whether alleles overlap one contig's intervals. It only moves forward, so positions must not fall. */
export class Sweep {
  readonly #intervals: Intervals;
  #at = 0;

  constructor(intervals: Intervals = new Uint32Array(0)) {
    this.#intervals = intervals;
  }

  overlaps(position: number, length: number): boolean {
    const intervals = this.#intervals;
    while (this.#at < intervals.length && intervals[this.#at + 1]! < position) this.#at += 2;
    return this.#at < intervals.length && intervals[this.#at]! < position - 1 + length;
  }
}
