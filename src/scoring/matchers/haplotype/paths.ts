import { type Haplotype, LEVEL, sameHaplotype } from "./replay.ts";

/** More paths than this at once, and the search gives a region up. Real genomes need a few hundred at most. */
export const MAX_PATHS = 20_000;
/** Room for the paths of the step that passes the bound, in a table that stays sparse. */
const SLOTS = 1 << 16;
/** A path counts as one more for each so many letters that it has left over, since they cost time too. */
const LETTERS_A_PATH = 256;

/** A record that a path holds, and those before it. */
export interface Choice {
  ofTruth: boolean;
  record: number;
  /** The haplotypes were level before it, so that it begins a group. */
  opens: boolean;
  earlier?: Choice;
}

/** One way to leave each record so far out, or to put it in with a phase. */
export interface Path {
  first: Haplotype;
  second: Haplotype;
  /** How many records it holds. */
  score: number;
  /** Breaks ties: matches of one record to one come first, and then those that lie closest together. */
  cost: number;
  /** The records of each side since its haplotypes were last level, and the span of those. */
  truths: number;
  calls: number;
  start: number;
  end: number;
  last?: Choice;
}

export const EMPTY: Path = {
  first: LEVEL,
  second: LEVEL,
  score: 0,
  cost: 0,
  truths: 0,
  calls: 0,
  start: 0,
  end: 0,
  last: undefined,
};

export const groupCost = (truths: number, calls: number, start: number, end: number): number =>
  truths + calls === 0 ? 0 : (Math.abs(truths - calls) * 1024 + Math.min(1023, end - start)) * 128;

/** Between rival alleles of one base, the later letter wins, so that the order of records does not decide. */
export const alleleCost = (letters: string): number => (letters === "" ? 0 : 0x54 - letters.charCodeAt(0));

const costOf = ({ cost, truths, calls, start, end }: Path) => cost + groupCost(truths, calls, start, end);
const sidesOf = ({ truths, calls }: Path) => (truths > 0 ? 1 : 0) | (calls > 0 ? 2 : 0);
const lettersOf = ({ truthLetters, queryLetters }: Haplotype) => truthLetters.length + queryLetters.length;

/** The paths after one record. Of those with the same future, only the best is kept. */
export class PathSet {
  paths: Path[] = [];
  #letters = 0;
  /** An index into `paths`, which holds only while the slot's stamp is the set's. */
  readonly #slots = new Int32Array(SLOTS);
  readonly #stamps = new Int32Array(SLOTS);
  #stamp = 0;

  get full(): boolean {
    return this.paths.length + this.#letters / LETTERS_A_PATH > MAX_PATHS;
  }

  clear(): void {
    this.paths = [];
    this.#letters = 0;
    this.#stamp++;
  }

  add(path: Path): void {
    const { paths } = this;
    const { first, second } = path;
    const sides = sidesOf(path);
    let slot = Math.imul(first.hash + Math.imul(second.hash, 31) + sides, 0x9e37_79b1) >>> 16;
    for (; this.#stamps[slot] === this.#stamp; slot = (slot + 1) & (SLOTS - 1)) {
      const rival = paths[this.#slots[slot]!]!;
      if (sidesOf(rival) !== sides || !sameHaplotype(rival.first, first) || !sameHaplotype(rival.second, second))
        continue;
      if ((path.score - rival.score || costOf(rival) - costOf(path)) > 0) paths[this.#slots[slot]!] = path;
      return;
    }
    this.#stamps[slot] = this.#stamp;
    this.#slots[slot] = paths.push(path) - 1;
    this.#letters += lettersOf(first) + lettersOf(second);
  }
}
