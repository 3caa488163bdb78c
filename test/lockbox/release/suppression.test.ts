import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { safeTogether } from "../../../src/lockbox/release/overlaps.ts";
import { binKind, suppress } from "../../../src/lockbox/release/suppression.ts";
import { packed } from "./plain.ts";

const row = (type, stratum, sites) => ({ callset: "c", type, stratum, tp: sites, fn: 0 });
const bins = (a, b) => binKind(a) !== undefined && binKind(a) === binKind(b);

/** The strata that are shown of one type, given as `{ stratum: truth variants }`. */
const shown = (counts, disjoint = bins) =>
  suppress(
    Object.entries(counts).map(([stratum, sites]) => row("indel", stratum, sites)),
    5,
    disjoint,
  ).map(({ stratum }) => stratum);

describe("suppression", () => {
  it("keeps the totals, however small, and strata that are large enough", () => {
    expect(shown({ all: 1, "size:1-5": 1 })).toEqual(["all"]);
    expect(shown({ all: 30, "size:1-5": 25, "size:6-15": 5, "size:16+": 0 })).toEqual(["all", "size:1-5", "size:6-15"]);
  });

  it("keeps bins and regions that are close in size by chance", () => {
    const counts = { all: 50, "size:1-5": 31, "size:6+": 19, "af:0-0.5": 32, "af:0.5-1": 18, exons: 20 };
    expect(shown(counts)).toEqual(Object.keys(counts));
  });

  it("hides a second bin, so that the total does not give the first away", () => {
    expect(shown({ all: 101, "size:1-5": 80, "size:6-15": 20, "size:16+": 1 })).toEqual(["all", "size:1-5"]);
  });

  it("hides a region that differs by a few variants from the total, or from a region that it overlaps", () => {
    expect(shown({ all: 100, nearly: 99 })).toEqual(["all"]);
    expect(shown({ all: 100, exons: 21, trimmed: 20 })).toEqual(["all", "exons"]);
    expect(shown({ all: 100, exons: 21, repeats: 20 }, (a, b) => b !== "all" && a !== "all")).toEqual([
      "all",
      "exons",
      "repeats",
    ]);
  });

  it("hides one of several regions that together leave a few variants over", () => {
    expect(shown({ all: 100, a: 50, b: 30, c: 19 })).toEqual(["all", "a", "b"]);
  });

  it("leaves no sum or difference of rows that isolates a small cell of a table of types and bins", () => {
    const cell = fc.oneof(fc.nat(4), fc.nat(40));
    const property = fc.property(fc.array(cell, { minLength: 6, maxLength: 6 }), (cells) => {
      const rows = ["all", "af:0", "af:1", "af:2"].flatMap((stratum) =>
        ["snv", "indel", "all"].map((type) => {
          const holds = cells.map((_, at) =>
            Number([["snv", "indel"][at % 2], "all"].includes(type) && [`af:${at >> 1}`, "all"].includes(stratum)),
          );
          return {
            ...row(
              type,
              stratum,
              cells.reduce((sum, sites, at) => sum + sites * holds[at], 0),
            ),
            holds,
          };
        }),
      );
      // The reader is even told which cells are empty.
      const known = (list) => list.map(({ holds }) => holds.filter((_, at) => cells[at] > 0));
      const [published, totals] = [known(suppress(rows, 5, bins)), known(rows.slice(0, 3))];
      const derivable = (from, target) => rank([...from, ...known([target])]) === rank(from);
      return rows.every((it) => it.tp === 0 || it.tp >= 5 || derivable(totals, it) || !derivable(published, it));
    });
    expect(fc.check(property, { seed: 4, numRuns: 3000 }).counterexample).toBeNull();
  });
});

describe("overlapping regions", () => {
  const ROWS = [1, 2, 3, 4];
  const cellsOf = (counts) => Object.entries(counts).map(([rows, count]) => ({ rows: [...rows].map(Number), count }));

  it("are all kept when a small cell cannot be singled out", () => {
    expect(safeTogether([1, 2], packed(cellsOf({ "": 20, 1: 3, 12: 3, 2: 20 }), 2), 5)).toEqual([1, 2]);
  });

  it("leave no combination of counts that covers fewer variants than the minimum", () => {
    const cell = fc.record({
      rows: fc.subarray(ROWS),
      count: fc.integer({ min: 1, max: 6 }),
    });
    const property = fc.property(fc.array(cell, { minLength: 3, maxLength: 7 }), (cells) => {
      const kept = safeTogether(ROWS, packed(cells, 4), 3);
      const variants = cells.flatMap(({ rows, count }) =>
        Array(count).fill([1, ...kept.map((it) => +rows.includes(it))]),
      );
      // A combination covers only two variants exactly when the rank falls without them.
      const without = (a, b) => variants.filter((_, at) => at !== a && at !== b);
      const whole = rank(variants);
      return variants.every((_, a) => variants.slice(0, a).every((_, b) => rank(without(a, b)) === whole));
    });
    expect(fc.check(property, { seed: 4, numRuns: 300 }).counterexample).toBeNull();
  });
});

function rank([first, ...rest]) {
  if (!first) return 0;
  const pivot = first.findIndex((value) => value !== 0);
  if (pivot < 0) return rank(rest);
  return 1 + rank(rest.map((other) => other.map((value, at) => value * first[pivot] - first[at] * other[pivot])));
}
