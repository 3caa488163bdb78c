import { RECORD_TYPES } from "../bins.ts";
import type { OwnBins, VariantKind } from "../kinds.ts";
import { BY_ALLELES, MATCHED, OUTCOME, OUTSIDE, TOO_COMPLEX, UNMATCHED } from "../matchers/matcher.ts";
import type { MatchingOptions } from "../options.ts";
import type { Variants } from "../reading/variants.ts";
import { CELLS, FN, FP_ALLELE, FP_GENOTYPE, QUERY_TP, TP, TYPE_CELLS } from "./cells.ts";
import { RankCounter } from "./curve.ts";
import { type ErrorStrata, fractionOf, zygosityOf } from "./error-strata.ts";
import type { Placed } from "./place.ts";
import { spanEnd, spanStart } from "./spans.ts";
import { Stratifier } from "./strata.ts";
import type { ContigRegions, Extras, Tally } from "./tally.ts";

/** By outcome: not judged, matched, with the wrong genotype, and unmatched. */
const CELL_OF = { truth: Uint8Array.of(0, TP, FN, FN), query: Uint8Array.of(0, QUERY_TP, FP_GENOTYPE, FP_ALLELE) };

/** Counts each judged record of one side in every stratum that holds it. Returns its errors' stratifications. */
export function countSide(
  tally: Tally,
  placed: Placed,
  name: "truth" | "query",
  scope: ContigRegions,
  kind: VariantKind,
  options: MatchingOptions,
): ErrorStrata | undefined {
  const counter = new SideCounter(tally, placed, name, scope, kind, options);
  tally[name].duplicate += placed[name].duplicates;
  counter.countAll();
  return counter.stratifier?.countInto(tally.tables.region, scope.strata);
}

/** It holds all that the loop reads. Objects that differ in shape between contigs would have the loop compiled anew. */
class SideCounter {
  readonly stratifier?: Stratifier;
  readonly #ofTruth: boolean;
  readonly #cells: Uint8Array;
  readonly #variants: Variants;
  readonly #outcomes: Uint8Array;
  readonly #groups: Int32Array;
  readonly #truth: Variants;
  readonly #query: Variants;
  readonly #anchors: Int32Array;
  readonly #weakest: Int32Array;
  readonly #tables: Tally["tables"];
  readonly #extras: Extras;
  readonly #kind: VariantKind;
  readonly #bins: OwnBins;
  readonly #binned: number;
  readonly #ranker?: RankCounter;
  readonly #confident?: (variants: Variants, record: number) => boolean;

  constructor(...[tally, placed, name, scope, kind, options]: Parameters<typeof countSide>) {
    ({ variants: this.#variants, outcomes: this.#outcomes, groups: this.#groups } = placed[name]);
    this.#ofTruth = name === "truth";
    this.#cells = CELL_OF[name];
    this.#truth = placed.truth.variants;
    this.#query = placed.query.variants;
    this.#anchors = placed.anchors;
    this.#weakest = placed.weakest;
    this.#tables = tally.tables;
    this.#extras = tally[name];
    this.#kind = kind;
    this.#bins = kind.bins(options);
    this.#binned = RECORD_TYPES.indexOf(kind.binned);
    if (this.#query.details.ranks.length > 0) this.#ranker = new RankCounter(tally.ranks, this.#variants.count);
    if (this.#ofTruth && scope.confident) this.#confident = kind.inside(scope.confident);
    if (scope.strata.length > 0) this.stratifier = new Stratifier(this.#variants.count);
  }

  countAll(): void {
    for (let record = 0; record < this.#outcomes.length; record++) this.#count(record);
  }

  #count(record: number): void {
    const marks = this.#outcomes[record]!;
    const variants = this.#variants;
    const ofTruth = this.#ofTruth;
    if (marks === 0) return;
    if (marks & OUTSIDE) {
      this.#extras.outside++;
      if (this.#confident?.(variants, record)) this.#extras.leftOut++;
      return;
    }
    const { total, own, fraction, zygosity } = this.#tables;
    const outcome = marks & OUTCOME;
    const group = this.#groups[record]!;
    const type = this.#kind.typeOf(variants, record);
    const cell = type * TYPE_CELLS + this.#cells[outcome]!;
    const genotype = zygosityOf(variants, record);
    total[cell]!++;
    if (type === this.#binned) this.#bins.count(own, CELLS, variants, record, cell);
    if (ofTruth) fraction[fractionOf(variants, record) * CELLS + cell]!++;
    if (genotype >= 0) zygosity[genotype * CELLS + cell]!++;
    if (marks & BY_ALLELES) this.#extras.byAlleles++;
    if (marks & TOO_COMPLEX) this.#extras.tooComplex++;
    if (outcome === MATCHED || !ofTruth) {
      const { origins, details } = this.#query;
      this.#ranker?.count(details.ranks[origins[ofTruth ? this.#weakest[group]! : record]!]!, cell);
    }
    if (!this.stratifier) return;
    const placer = outcome === UNMATCHED ? variants : this.#truth;
    const at = placer === variants ? record : this.#anchors[group]!;
    this.stratifier.add(spanStart(placer, at), spanEnd(placer, at), cell);
    if (outcome !== MATCHED) this.stratifier.markError(record);
  }
}
