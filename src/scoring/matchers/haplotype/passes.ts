import type { Bases } from "../../reading/bases.ts";
import { POLYPLOID, ZYGOSITY } from "../../reading/variants.ts";
import {
  BY_ALLELES,
  type Contig,
  MATCHED,
  type Matching,
  OUTCOME,
  type Side,
  TOO_COMPLEX,
  UNMATCHED,
  unjudged,
} from "../matcher.ts";
import { Queue } from "./replay.ts";
import { type Findings, Search } from "./search.ts";
import { Sites } from "./sites.ts";

/** Passes over one contig, each of which matches some of the records that those before it left. */
export class Passes implements Findings {
  readonly matching: Matching;
  readonly #bases: Bases;
  readonly #truth: Sites;
  readonly #query: Sites;
  #outcome = MATCHED;
  #diploid = true;

  constructor({ truth, query, bases }: Contig) {
    this.#bases = bases!;
    this.#truth = new Sites(truth);
    this.#query = new Sites(query);
    this.matching = { truth: unmatched(this.#truth), query: unmatched(this.#query), groupCount: 0, tooComplex: [] };
  }

  search({ diploid }: { diploid: boolean }, outcome: number): void {
    this.#diploid = diploid;
    this.#outcome = outcome;
    const { truth, query } = this.matching;
    new Search(
      this.#bases,
      queueOf(this.#truth, truth, diploid),
      queueOf(this.#query, query, diploid),
      diploid,
      this,
    ).run();
  }

  /** Pairs records that make the same edits, with no regard to their neighbours. */
  matchIdentical(truths = this.#truth.order, calls = this.#query.order): void {
    const { starts } = this.#query;
    const keyOf = (sites: Sites, record: number) => {
      const edits =
        sites.snv(record) ||
        sites
          .edits(record)
          .map(({ start, end, letters }) => `${start}-${end}${letters}`)
          .sort()
          .join();
      return this.#diploid ? `${edits} ${sites.variants.flags[record]! & ZYGOSITY}` : edits;
    };
    const waiting = new Map<string | number, number[]>();
    for (let t = 0, q = 0, start = -1; t < truths.length; t++) {
      const record = truths[t]!;
      if (start !== this.#truth.starts[record]) {
        start = this.#truth.starts[record]!;
        waiting.clear();
        for (; q < calls.length && starts[calls[q]!]! <= start; q++) {
          const key = starts[calls[q]!] === start && keyOf(this.#query, calls[q]!);
          if (key && !waiting.get(key)?.push(calls[q]!)) waiting.set(key, [calls[q]!]);
        }
      }
      const call = waiting.get(keyOf(this.#truth, record))?.pop();
      if (call === undefined) continue;
      this.group();
      this.matched(true, record);
      this.matched(false, call);
    }
  }

  group(): void {
    this.matching.groupCount++;
  }

  matched(ofTruth: boolean, record: number): void {
    const { outcomes, groups } = ofTruth ? this.matching.truth : this.matching.query;
    outcomes[record] = (outcomes[record]! & ~OUTCOME) | this.#outcome;
    groups[record] = this.matching.groupCount - 1;
  }

  tooComplex(truths: Int32Array, calls: Int32Array, start: number, end: number): void {
    this.matchIdentical(truths, calls);
    const mark = ({ outcomes }: Side, records: Int32Array) => {
      for (const record of records) if ((outcomes[record]! & OUTCOME) === UNMATCHED) outcomes[record]! |= TOO_COMPLEX;
    };
    mark(this.matching.truth, truths);
    mark(this.matching.query, calls);
    this.matching.tooComplex.push([start, end]);
  }
}

/** The records that earlier passes left unmatched. Only one with a genotype of one or two alleles can be `diploid`. */
function queueOf(sites: Sites, { outcomes }: Side, diploid: boolean): Queue {
  const records = new Int32Array(sites.order.length);
  return new Queue(
    sites,
    records.subarray(0, pickUnmatched(sites.order, outcomes, diploid ? 0xff : ~BY_ALLELES, records)),
  );
}

function pickUnmatched(order: Int32Array, outcomes: Uint8Array, mask: number, picked: Int32Array): number {
  let count = 0;
  for (let at = 0; at < order.length; at++)
    if ((outcomes[order[at]!]! & mask) === UNMATCHED) picked[count++] = order[at]!;
  return count;
}

function unmatched({ variants, order }: Sites): Side {
  const side = unjudged(variants);
  for (let at = 0; at < order.length; at++) {
    const record = order[at]!;
    const flags = variants.flags[record]!;
    side.outcomes[record] = flags & POLYPLOID || !(flags & ZYGOSITY) ? UNMATCHED | BY_ALLELES : UNMATCHED;
  }
  return side;
}
