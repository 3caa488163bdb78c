import type { Bases } from "../../reading/bases.ts";
import { HOM, ZYGOSITY } from "../../reading/variants.ts";
import { Allowance } from "./allowance.ts";
import { alleleCost, type Choice, EMPTY, groupCost, type Path, PathSet } from "./paths.ts";
import { type Haplotype, LEVEL, NEVER, type Queue, Replay } from "./replay.ts";
import type { Edit } from "./sites.ts";

/** What a search finds. */
export interface Findings {
  /** The records that follow, up to the next call, stand for each other. */
  group(): void;
  matched(ofTruth: boolean, record: number): void;
  /** These records have too many phasings to try. */
  tooComplex(truth: Int32Array, query: Int32Array, start: number, end: number): void;
}

/** Its tables are large beside a small contig, so a thread has one. */
const next = new PathSet();

/**
 * Finds the most records of both sides that, in some phasing, spell the same haplotypes. Records are decided in order
 * of position, and what was chosen becomes final whenever only one path is left.
 */
export class Search {
  readonly #truth: Queue;
  readonly #query: Queue;
  readonly #allowance = new Allowance();
  readonly #replay: Replay;
  /** Two haplotypes with each record's genotype, or else one with any allele that it carries. */
  readonly #diploid: boolean;
  readonly #findings: Findings;
  #ofTruth = false;
  #record = 0;
  #cost = 0;
  #homozygous = false;
  #start = 0;
  #end = 0;
  #nextStart = 0;

  constructor(bases: Bases, truth: Queue, query: Queue, diploid: boolean, findings: Findings) {
    this.#truth = truth;
    this.#query = query;
    this.#replay = new Replay(bases, truth, query, this.#allowance);
    this.#diploid = diploid;
    this.#findings = findings;
  }

  run(): void {
    while (this.#truth.start() < NEVER && this.#query.start() < NEVER) if (!this.#loneSnv()) this.#cluster();
  }

  /** Most records are a SNV that nothing touches but its counterpart. No phasing can change what becomes of those. */
  #loneSnv(): boolean {
    const truth = this.#truth;
    const query = this.#query;
    const start = Math.min(truth.start(), query.start());
    const truths = truth.start() === start ? 1 : 0;
    const calls = query.start() === start ? 1 : 0;
    if (truth.start(truths) <= start + 1 || query.start(calls) <= start + 1) return false;
    const t = truth.records[truth.at]!;
    const q = query.records[query.at]!;
    const ours = truths && truth.sites.snv(t);
    const theirs = calls && query.sites.snv(q);
    if ((truths && !ours) || (calls && !theirs)) return false;
    this.#allowance.earn();
    truth.at += truths;
    query.at += calls;
    const differing = (truth.sites.variants.flags[t]! ^ query.sites.variants.flags[q]!) & ZYGOSITY;
    if (ours === theirs && !(this.#diploid && differing)) {
      this.#findings.group();
      this.#findings.matched(true, t);
      this.#findings.matched(false, q);
    }
    return true;
  }

  #cluster(): void {
    const truth = this.#truth;
    const query = this.#query;
    const firstTruth = truth.at;
    const firstCall = query.at;
    const start = Math.min(truth.start(), query.start());
    let end = start;
    let paths = [EMPTY];
    let whole = true;
    do {
      const queue = this.#take();
      end = Math.max(end, this.#end);
      const edits = queue.sites.edits(this.#record);
      this.#cost = alleleCost(edits[0]!.letters);
      next.clear();
      for (let at = 0; whole && at < paths.length; at++) {
        whole = !next.full && !this.#allowance.spent;
        if (whole) this.#branch(paths[at]!, edits);
      }
      paths = next.paths;
    } while (whole && paths.length > 1);
    if (whole) {
      this.#accept(paths[0]!.last);
      return;
    }
    while (this.#nextStart <= end && this.#take()) end = Math.max(end, this.#end);
    const [truths, calls] = [truth.records.subarray(firstTruth, truth.at), query.records.subarray(firstCall, query.at)];
    this.#findings.tooComplex(truths, calls, start, end);
  }

  #take(): Queue {
    const truth = this.#truth;
    const query = this.#query;
    this.#allowance.earn();
    this.#ofTruth = truth.start() <= query.start();
    const queue = this.#ofTruth ? truth : query;
    this.#start = queue.start();
    this.#record = queue.records[queue.at++]!;
    this.#homozygous = (queue.sites.variants.flags[this.#record]! & HOM) !== 0;
    const end = queue.sites.ends[this.#record]!;
    // As in vcfeval, an insertion's group stays open for the next base, or the next two if one haplotype lacks it.
    this.#end = end > this.#start ? end : end + (this.#diploid && !this.#homozygous ? 2 : 1);
    this.#nextStart = Math.min(truth.start(), query.start());
    this.#replay.begin(this.#ofTruth, this.#start, this.#nextStart);
    return queue;
  }

  /** Leaves the record out of a path, and puts it in in each way that its genotype allows. */
  #branch(path: Path, edits: Edit[]): void {
    const replay = this.#replay;
    const { first, second } = path;
    const firstWithout = replay.extend(first);
    const secondWithout = second === first ? firstWithout : replay.extend(second);
    this.#offer(path, firstWithout, secondWithout, false);
    const one = edits[0]!;
    const other = this.#homozygous ? one : edits[1];
    if (!this.#diploid) {
      // A path's haplotypes are in order of their hashes, so the one in use is the second.
      for (const edit of edits) this.#offer(path, LEVEL, replay.extend(second, edit), true);
    } else if (other) {
      this.#offer(path, replay.extend(first, one), replay.extend(second, other), true);
      if (other !== one && first !== second)
        this.#offer(path, replay.extend(first, other), replay.extend(second, one), true);
    } else {
      if (secondWithout) this.#offer(path, replay.extend(first, one), secondWithout, true);
      if (firstWithout && first !== second) this.#offer(path, firstWithout, replay.extend(second, one), true);
    }
  }

  #offer(path: Path, a: Haplotype | undefined, b: Haplotype | undefined, holds: boolean): void {
    if (!a || !b) return;
    let { score, cost, truths, calls, start, end, last } = path;
    if (holds) {
      const opens = truths + calls === 0;
      last = { ofTruth: this.#ofTruth, record: this.#record, opens, earlier: last };
      score++;
      cost += this.#cost;
      if (this.#ofTruth) truths++;
      else calls++;
      if (opens) start = this.#start;
      end = Math.max(end, this.#end);
    }
    if (a === LEVEL && b === LEVEL && end < this.#nextStart) {
      // Records of one side that cancel each other match nothing.
      if ((truths === 0) !== (calls === 0)) return;
      cost += groupCost(truths, calls, start, end);
      truths = calls = 0;
    }
    // Which haplotype is which means nothing, so mirror images become one path.
    const ordered = a === LEVEL || (b !== LEVEL && a.hash <= b.hash);
    next.add({ first: ordered ? a : b, second: ordered ? b : a, score, cost, truths, calls, start, end, last });
  }

  #accept(last?: Choice): void {
    for (let choice = last, opens = true; choice; choice = choice.earlier) {
      if (opens) this.#findings.group();
      this.#findings.matched(choice.ofTruth, choice.record);
      opens = choice.opens;
    }
  }
}
