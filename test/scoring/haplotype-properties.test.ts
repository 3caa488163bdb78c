import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { seeded } from "../../src/comparison/example/genome.ts";
import { faultyClusters, filesOf, respeltClusters } from "../support/clusters.ts";
import { bestMatch } from "../support/haplotype-oracle.ts";
import { score } from "../support/scoring.ts";

const MODES = [
  ["with genotypes", false],
  ["ignoring zygosity", true],
];

/** Many clusters are scored at once, as contigs of one file. A failure shrinks to the cluster at fault. */
const batches = (clusters) => fc.array(clusters, { minLength: 1, maxLength: 100, size: "max" });
const holds = (...property) => fc.assert(fc.asyncProperty(...property), { seed: 1, numRuns: 60 });
const match = (input, ignore_zygosity = false) => score({ ...input, match: "haplotype", ignore_zygosity });

const sum = (items, count) => items.reduce((total, it) => total + count(it), 0);
const carries = ({ alts, gt }) => gt.split(/[/|]/).some((allele) => (alts[allele - 1] ?? "*") !== "*");
const carried = (clusters, side) => sum(clusters, (it) => it[side].filter(carries).length);
const perfect = (clusters) => ({ tp: carried(clusters, "truth"), query_tp: carried(clusters, "query"), fp: 0, fn: 0 });

function shuffler(seed) {
  const random = seeded(seed);
  return (items) =>
    items
      .map((item) => ({ item, rank: random() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
}

describe.each(MODES)("haplotype matching, %s", (_, ignoreZygosity) => {
  it("matches as many records as brute force does", () => {
    const solved = faultyClusters
      .map((cluster) => ({ ...cluster, best: bestMatch(cluster, ignoreZygosity) }))
      .filter(({ best }) => best !== undefined);
    return holds(batches(solved), async (clusters) => {
      // A file against itself is perfect by a rule of its own. One false call elsewhere keeps that rule out of this.
      const apart = { sequence: "ACGT", truth: [], query: [{ position: 2, ref: "C", alts: ["T"], gt: "0/1" }] };
      const { tp, query_tp } = (await match(filesOf([...clusters, apart]), ignoreZygosity)).row();
      expect(tp + query_tp).toBe(sum(clusters, ({ best }) => best));
    });
  });

  it("gives a file a perfect score against itself, even one whose records contradict each other", () =>
    holds(batches(faultyClusters.map((it) => ({ ...it, query: it.truth }))), async (clusters) => {
      expect((await match(filesOf(clusters), ignoreZygosity)).row()).toMatchObject(perfect(clusters));
    }));

  it("counts the same truth records in every row, whatever the calls", () =>
    holds(batches(faultyClusters), async (clusters) => {
      // Both have borders inside the clusters, so matches cross them.
      const bed = (start, end) => clusters.map((_, index) => `c${index}\t${start}\t${end}\n`).join("");
      const totals = async (calls) => {
        const files = filesOf(clusters.map((it) => ({ ...it, query: calls(it) })));
        const { rows } = await match({ ...files, regions: bed(10, 18), stratum: { part: bed(0, 14) } }, ignoreZygosity);
        const counted = rows.filter(({ tp, fn }) => tp + fn > 0);
        return Object.fromEntries(counted.map(({ type, stratum, tp, fn }) => [`${type} ${stratum}`, tp + fn]));
      };
      const uncalled = await totals(() => []);
      expect(await totals(({ query }) => query)).toEqual(uncalled);
      expect(await totals(({ truth }) => truth)).toEqual(uncalled);
    }));
});

it("gives two spellings of the same haplotypes a perfect score, in any order of records and contigs", () =>
  holds(batches(respeltClusters), fc.integer({ min: 1, max: 2 ** 30 }), async (clusters, seed) => {
    expect((await match(filesOf(clusters))).row()).toMatchObject(perfect(clusters));
    expect((await match(filesOf(clusters, shuffler(seed)))).row()).toMatchObject(perfect(clusters));
  }));
