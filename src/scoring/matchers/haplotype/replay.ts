import type { Bases } from "../../reading/bases.ts";
import type { Allowance } from "./allowance.ts";
import type { Edit, Sites } from "./sites.ts";

/** The records of one side that a search has yet to decide. */
export class Queue {
  readonly sites: Sites;
  readonly records: Int32Array;
  at = 0;

  constructor(sites: Sites, records: Int32Array) {
    this.sites = sites;
    this.records = records;
  }

  /** Where the record starts that is so many after the next; infinite after the last. */
  start(ahead = 0): number {
    return this.at + ahead < this.records.length ? this.sites.starts[this.records[this.at + ahead]!]! : NEVER;
  }

  /** How far a haplotype that stands at `position` is sure to be the reference, whatever is decided later. */
  settledFrom(position: number, allowance: Allowance): number {
    const { records, sites } = this;
    let at = this.at;
    while (at < records.length && !sites.mayEditFrom(records[at]!, position)) at++;
    allowance.spend(at - this.at);
    return this.start(at - this.at);
  }
}

/** What a comparison costs beside its bases, with the path that comes of it. */
const STEPS_A_COMPARISON = 20;

/** Beyond every position, and still a small integer to the engine. */
export const NEVER = 0x7fff_ffff;

/**
 * One haplotype as the truth spells it and as the calls do, less the beginning on which they agree. Each side has some
 * letters left over, and then goes on with the reference from a position.
 */
export interface Haplotype {
  truthLetters: string;
  truthAt: number;
  queryLetters: string;
  queryAt: number;
  hash: number;
}

/** Both sides have spelt the same, and are back on the reference before the next record. */
export const LEVEL: Haplotype = { truthLetters: "", truthAt: 0, queryLetters: "", queryAt: 0, hash: 0 };

export function sameHaplotype(a: Haplotype, b: Haplotype): boolean {
  return (
    a === b ||
    (a.truthAt === b.truthAt &&
      a.queryAt === b.queryAt &&
      a.truthLetters === b.truthLetters &&
      a.queryLetters === b.queryLetters)
  );
}

/** Replays one record after another onto haplotypes. */
export class Replay {
  readonly #bases: Bases;
  readonly #truth: Queue;
  readonly #query: Queue;
  readonly #allowance: Allowance;
  #ofTruth = false;
  #start = 0;
  #nextStart = 0;

  constructor(bases: Bases, truth: Queue, query: Queue, allowance: Allowance) {
    this.#allowance = allowance;
    this.#bases = bases;
    this.#truth = truth;
    this.#query = query;
  }

  /** Moves on to a record that was just taken from its queue. */
  begin(ofTruth: boolean, start: number, nextStart: number): void {
    this.#ofTruth = ofTruth;
    this.#start = start;
    this.#nextStart = nextStart;
  }

  /** The haplotype with one of the record's alleles, or with none. Undefined once the two sides cannot agree. */
  extend(haplotype: Haplotype, edit?: Edit): Haplotype | undefined {
    let { truthLetters, truthAt, queryLetters, queryAt } = haplotype;
    if (haplotype === LEVEL) {
      if (!edit) return LEVEL;
      truthAt = queryAt = this.#start;
    }
    if (!edit) return this.#compare(truthLetters, truthAt, queryLetters, queryAt);
    const from = this.#ofTruth ? truthAt : queryAt;
    if (edit.start < from) return undefined;
    const letters = edit.start === from ? edit.letters : this.#bases.text(from, edit.start) + edit.letters;
    return this.#ofTruth
      ? this.#compare(truthLetters + letters, edit.end, queryLetters, queryAt)
      : this.#compare(truthLetters, truthAt, queryLetters + letters, edit.end);
  }

  /** Reads both sides as far as they are decided, which inside a repeat can be far beyond the record. */
  #compare(truth: string, truthFrom: number, query: string, queryFrom: number): Haplotype | undefined {
    const bases = this.#bases;
    const allowance = this.#allowance;
    const agreed = truthFrom === queryFrom && truth === query;
    const truthEnd = agreed ? 0 : Math.min(bases.length, this.#truth.settledFrom(truthFrom, allowance));
    const queryEnd = agreed ? 0 : Math.min(bases.length, this.#query.settledFrom(queryFrom, allowance));
    allowance.spend(STEPS_A_COMPARISON + truth.length + query.length);
    let truthAt = truthFrom;
    let queryAt = queryFrom;
    let t = 0;
    let q = 0;
    for (;;) {
      const truthOnReference = t === truth.length;
      const queryOnReference = q === query.length;
      if (truthOnReference && queryOnReference && truthAt === queryAt) {
        if (truthAt <= this.#nextStart) return LEVEL;
        break;
      }
      if ((truthOnReference && truthAt >= truthEnd) || (queryOnReference && queryAt >= queryEnd)) {
        if (this.#nextStart === NEVER) return undefined;
        break;
      }
      allowance.spend(1);
      const ours = truthOnReference ? bases.at(truthAt++) : truth.charCodeAt(t++);
      if (ours !== (queryOnReference ? bases.at(queryAt++) : query.charCodeAt(q++))) return undefined;
    }
    let hash = Math.imul(truthAt, 0x0100_0193) ^ Math.imul(queryAt, 0x2c1b_3c6d);
    for (let at = t; at < truth.length; at++) hash = Math.imul(hash, 33) + truth.charCodeAt(at);
    for (let at = q; at < query.length; at++) hash = Math.imul(hash, 37) - query.charCodeAt(at);
    return { truthLetters: truth.slice(t), truthAt, queryLetters: query.slice(q), queryAt, hash: hash & 0x3fff_ffff };
  }
}
