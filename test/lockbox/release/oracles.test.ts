import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../../src/core/digest.ts";
import { IntervalBuilder } from "../../../src/formats/interval-builder.ts";
import { intersect } from "../../../src/formats/regions.ts";
import { disjointness } from "../../../src/lockbox/release/disjointness.ts";
import { safeTogether } from "../../../src/lockbox/release/overlaps.ts";
import { sumsOf } from "../../../src/lockbox/release/suppression.ts";
import { truthCells } from "../../../src/lockbox/release/truth-cells.ts";
import { placeOfLine } from "../../../src/scoring/outcomes/read-table.ts";
import { tempFolder } from "../../support/files.ts";
import { packed, plainSafeTogether, plainSums } from "./plain.ts";

const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const many = (item, maxLength) => fc.array(item, { maxLength, size: "max" });
const contig = fc.constantFrom("a", "b");

/** Short intervals on short contigs, so that edges often meet. */
const regions = many(fc.tuple(contig, fc.nat(40), fc.integer({ min: 1, max: 6 })), 6).map((intervals) => {
  const builders = new Map(intervals.map(([name]) => [name, new IntervalBuilder()]));
  for (const [name, start, length] of intervals) builders.get(name).add(start, start + length);
  return new Map([...builders].map(([name, builder]) => [name, builder.finish()]));
});

describe("the fast rules of release give the answers of the plain ones", () => {
  it.each([
    [4, 10, 1500],
    [3, 60, 500],
    [12, 60, 200],
  ])("for which of %i rows are safe together, in up to %i cells", (size, cellCount, numRuns) => {
    const cell = fc.record({ rows: fc.subarray(upTo(size)), count: fc.integer({ min: 1, max: 4 }) });
    const order = fc.shuffledSubarray(upTo(size), { minLength: size });
    const answers = new Set();
    const property = fc.property(order, many(cell, cellCount), fc.integer({ min: 1, max: 5 }), (rows, cells, least) => {
      const kept = safeTogether(rows, packed(cells, size), least);
      answers.add(kept.length);
      expect(kept).toEqual(plainSafeTogether(rows, cells, least));
    });
    fc.assert(property, { seed: 4, numRuns });
    expect(answers.size).toBeGreaterThanOrEqual(size);
  });

  it("for rows that are rare, and for complements and near copies of others", () => {
    const draws = fc.sample(fc.array(fc.nat(999), { minLength: 30, maxLength: 30 }), {
      seed: 4,
      numRuns: 400,
      unbiased: true,
    });
    const cells = draws.map((draw) => {
      const own = upTo(10).filter((row) => draw[row] < 900 / row ** 2);
      const complements = upTo(10).filter((row) => !own.includes(row));
      const copies = own.filter((row) => draw[row + 10] > 20);
      const rows = [...own, ...complements.map((row) => row + 10), ...copies.map((row) => row + 20)];
      return { rows, count: 1 + (draw[0] % 2) };
    });
    const kept = safeTogether(upTo(30), packed(cells, 30), 5);
    expect(kept).toEqual(plainSafeTogether(upTo(30), cells, 5));
    expect(kept.length).toBeGreaterThan(10);
    expect(kept.length).toBeLessThan(30);
  });

  it("for the stratifications that each variant lies in, in any order of lines", async () => {
    const alleles = fc.constantFrom("A\tC", "A\tAC", "ACGT\tA", "ACG\tTTT");
    const line = fc
      .tuple(contig, fc.nat(45), alleles)
      .map((fields) => `${fields.join("\t")}\tFN\ttruth\tindel\t.\t.\t.\t.\t.\t.`);
    const matcher = fc.constantFrom("allele", "haplotype");
    const property = fc.asyncProperty(many(regions, 20), many(line, 80), matcher, async (strata, lines, name) => {
      const text = ["#CHROM", ...lines, ""].join("\n");
      const table = { path: join(tempFolder({ table: text }), "table"), sha256: sha256(text) };
      const expected = new Map();
      for (const it of lines) {
        const rows = upTo(strata.length).filter((row) => placeOfLine(it, name).liesIn(strata[row - 1]));
        expected.set(String(rows), { rows, count: 1 + (expected.get(String(rows))?.count ?? 0) });
      }
      expect((await truthCells(table, strata, name)).indel).toEqual(packed([...expected.values()], strata.length));
    });
    await fc.assert(property, { seed: 4, numRuns: 300 });
  });

  it("for which stratifications share no base", () => {
    const property = fc.property(many(regions, 40), (sets) => {
      const disjoint = disjointness(new Map(sets.map((set, index) => [`s${index}`, set])));
      expect(sets.map((_, a) => sets.map((_, b) => disjoint(`s${a}`, `s${b}`)))).toEqual(
        sets.map((a) => sets.map((b) => a !== b && intersect([a, b]).size === 0)),
      );
      expect(disjoint("s0", "unknown")).toBe(false);
    });
    fc.assert(property, { seed: 4, numRuns: 100 });
  });

  it("for the sums that a reader could form", () => {
    const NAMES = ["all", "gt:het", "gt:hom", "size:1", "size:2+", ...upTo(7).map((index) => `s${index}`)];
    const exactly = (item, length) => fc.array(item, { minLength: length, maxLength: length });
    const property = fc.property(exactly(fc.nat(9), NAMES.length), exactly(regions, 7), (counts, sets) => {
      const rows = NAMES.map((stratum, index) => ({ stratum, tp: counts[index], fn: 0 }));
      const disjoint = disjointness(new Map(sets.map((set, index) => [`s${index + 1}`, set])));
      expect(sumsOf(rows, disjoint)).toEqual(plainSums(rows, disjoint));
    });
    fc.assert(property, { seed: 4, numRuns: 200 });
  });
});
