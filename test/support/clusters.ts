import fc from "fast-check";
import { pick, seeded } from "../../src/comparison/example/genome.ts";
import { replay, trim } from "./haplotype-oracle.ts";
import { vcfOf } from "./scoring.ts";

/** Keeps records, and the repeats that they slide in, away from a contig's ends. */
const FLANK = "GATCCTAG";
const HETEROZYGOUS = ["0/1", "0/1", "1|0", "./1", "1/."];
const HOMOZYGOUS = ["1/1", "1|1", "1"];
/** Brute force takes three times as long for each further record. */
const MAX_RECORDS = 5;
/** Few enough that no matcher's bound on its work is reached. */
const MAX_RESPELT_RECORDS = 8;

const below = (random, limit) => Math.floor(random() * limit);
const times = (count, make) => Array.from({ length: count }, make);
const basesOf = (random, count) => times(count, () => pick(random, "AACCGT")).join("");
const inOrder = (records) => records.toSorted((a, b) => a.position - b.position);

function repeatRich(random) {
  const repeats = times(2 + below(random, 3), () => basesOf(random, 1 + below(random, 3)).repeat(2 + below(random, 3)));
  return FLANK + repeats.join("") + FLANK;
}

/** A substitution, a deletion, a duplication, an insertion or a complex change. */
function randomEdit(random, sequence, start = FLANK.length + below(random, sequence.length - 2 * FLANK.length)) {
  const size = pick(random, [1, 1, 2, 3]);
  const [length, bases] = pick(random, [
    [1, basesOf(random, 1)],
    [size, basesOf(random, size)],
    [size, ""],
    [0, sequence.slice(start, start + size)],
    [0, basesOf(random, size)],
    [size, basesOf(random, 1 + below(random, 3))],
  ]);
  const edit = trim(sequence, { start, end: start + length, bases });
  return edit.start === edit.end && edit.bases === "" ? randomEdit(random, sequence, start) : edit;
}

/** One record with an ALT for each list of edits. */
function recordOf(sequence, alleles, gt) {
  const edits = alleles.flat();
  const [start, end] = [Math.min(...edits.map((it) => it.start)), Math.max(...edits.map((it) => it.end))];
  const text = (from) => [[], ...alleles].map((it) => replay(sequence, it, from, end));
  const from = new Set(text(start).map((it) => it.length)).size > 1 ? start - 1 : start;
  const [ref, ...alts] = text(from);
  return { position: from + 1, ref, alts, gt };
}

function randomRecord(random, sequence) {
  const edit = randomEdit(random, sequence);
  const single = recordOf(sequence, [[edit]], pick(random, [...HETEROZYGOUS, ...HOMOZYGOUS]));
  const gt = pick(random, ["1/2", "1/2", "2|1", "0/2", "2/2", "./2"]);
  const double = recordOf(sequence, [[edit], [randomEdit(random, sequence, edit.start)]], gt);
  const starred = { ...single, alts: [...single.alts, "*"], gt };
  return pick(random, [single, single, starred, double.alts[0] === double.alts[1] ? single : double]);
}

/** Other edits with the same result, which stay within `from` and `to`. */
const RESPELLINGS = {
  keep: (_random, _sequence, edit) => [edit],
  shift(random, sequence, edit, from, to) {
    const result = replay(sequence, [edit]);
    const length = edit.end - edit.start;
    const moved = times(to - length - from + 1, (_, index) => from + index)
      .map((start) => ({ start, end: start + length, bases: result.slice(start, start + edit.bases.length) }))
      .filter((it) => replay(sequence, [it]) === result);
    return [pick(random, moved)];
  },
  pad(random, sequence, edit, from, to) {
    const [start, end] = [Math.max(from, edit.start - below(random, 3)), Math.min(to, edit.end + below(random, 3))];
    return [{ start, end, bases: replay(sequence, [edit], start, end) }];
  },
  split(_random, sequence, { start, end, bases }) {
    const shared = Math.min(end - start, bases.length);
    const singles = times(shared, (_, index) => ({
      start: start + index,
      end: start + index + 1,
      bases: bases[index],
    }));
    const parts = [...singles, { start: start + shared, end, bases: bases.slice(shared) }];
    return parts.filter((it) => it.bases !== sequence.slice(it.start, it.end));
  },
};

/** Respells one haplotype's edits, and keeps a base between those that had one. */
function respell(random, sequence, edits) {
  if (edits.length > 1 && random() < 0.25) {
    const at = below(random, edits.length - 1);
    const [start, end] = [edits[at].start, edits[at + 1].end];
    const joined = { start, end, bases: replay(sequence, edits.slice(at, at + 2), start, end) };
    return respell(random, sequence, edits.toSpliced(at, 2, joined));
  }
  const respelt = [];
  for (const [index, edit] of edits.entries()) {
    const [from, to] = [(respelt.at(-1)?.end ?? 2) + 1, (edits[index + 1]?.start ?? sequence.length - 2) - 1];
    respelt.push(...pick(random, Object.values(RESPELLINGS))(random, sequence, edit, from, to));
  }
  return respelt;
}

/** Edits of the two haplotypes that touch become one record, or stay one each. */
function recordsOf(random, sequence, haplotypes) {
  const groups = [];
  const edits = haplotypes.flatMap((it, side) => it.map((edit) => ({ ...edit, side })));
  for (const edit of edits.sort((a, b) => a.start - b.start)) {
    if (!groups.at(-1)?.some(({ end }) => edit.start <= end)) groups.push([]);
    groups.at(-1).push(edit);
  }
  const records = groups.flatMap((group) => {
    const sides = [0, 1].map((side) => group.filter((it) => it.side === side));
    const both = recordOf(sequence, sides, pick(random, ["1/2", "2|1"]));
    if (both.alts[0] === both.alts[1])
      return sides[0].map((it) => recordOf(sequence, [[it]], pick(random, HOMOZYGOUS)));
    if (!both.alts.includes(both.ref) && random() < 0.5) return [both];
    return group.map((edit) => {
      const record = recordOf(sequence, [[edit]], pick(random, HETEROZYGOUS));
      const isDeleted = sides[1 - edit.side].some((it) => it.bases === "" && it.start < record.position);
      return isDeleted && random() < 0.5 ? { ...record, alts: [...record.alts, "*"], gt: "1/2" } : record;
    });
  });
  return inOrder(records);
}

const undoEachOther = (sequence, edits) =>
  edits.some((_, from) =>
    edits.some((_, to) => from <= to && replay(sequence, edits.slice(from, to + 1)) === sequence),
  );

/** Two spellings of one diploid sequence. */
function respeltCluster(random) {
  const sequence = repeatRich(random);
  const haplotypes = [[], []];
  for (const edit of times(1 + below(random, 4), () => randomEdit(random, sequence)).sort((a, b) => a.start - b.start))
    for (const side of pick(random, [[0], [1], [0, 1]]))
      if (haplotypes[side].every(({ end }) => end < edit.start)) haplotypes[side].push(edit);
  const spellings = times(2, () => {
    const [first, second] = haplotypes.map((edits) => respell(random, sequence, edits));
    const isHomozygous = replay(sequence, first) === replay(sequence, second);
    return [first, isHomozygous && random() < 0.7 ? first : second];
  });
  if (spellings.flat().some((edits) => undoEachOther(sequence, edits))) return respeltCluster(random);
  const [truth, query] = spellings.map((it) => recordsOf(random, sequence, it));
  return Math.max(truth.length, query.length) > MAX_RESPELT_RECORDS
    ? respeltCluster(random)
    : { sequence, truth, query };
}

/** A respelt cluster with records lost, mistyped and added, so that a side may contradict itself. */
function faultyCluster(random) {
  const { sequence, truth, query } = respeltCluster(random);
  const mistyped = (record) => ({ ...record, gt: pick(random, ["0/1", "1/1", "0/0"]) });
  const shared = times(below(random, 2), () => randomRecord(random, sequence));
  const spoil = (records) => {
    const kept = records.flatMap((it) => pick(random, [[], [mistyped(it)], ...times(8, () => [it])]));
    const added = times(below(random, 3), () => randomRecord(random, sequence));
    return inOrder([...kept, ...shared, ...added].slice(0, MAX_RECORDS));
  };
  return { sequence, truth: spoil(truth), query: spoil(query) };
}

const seeds = fc.noShrink(fc.noBias(fc.integer({ min: 1, max: 2 ** 31 - 2 })));
export const respeltClusters = seeds.map((seed) => respeltCluster(seeded(seed)));
export const faultyClusters = seeds.map((seed) => faultyCluster(seeded(seed)));

/** The texts that `score` reads, with a contig for each cluster. `arrange` may put each file's items in another order. */
export function filesOf(clusters, arrange = (items) => items) {
  const contigs = clusters.map(({ sequence }, index) => `##contig=<ID=c${index},length=${sequence.length}>`);
  const lines = (side) =>
    clusters.flatMap((cluster, index) =>
      cluster[side].map(({ position, ref, alts, gt }) => `c${index} ${position} ${ref} ${alts} PASS . GT ${gt}`),
    );
  const vcf = (side) => vcfOf(arrange(lines(side)), ["S"], arrange(contigs));
  const reference = arrange(clusters.map(({ sequence }, index) => `>c${index}\n${sequence}\n`)).join("");
  return { reference, truth: vcf("truth"), query: vcf("query") };
}
