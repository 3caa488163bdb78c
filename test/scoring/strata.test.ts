import { expect, test } from "vitest";
import { seeded } from "../../src/comparison/example/genome.ts";
import { CELLS } from "../../src/scoring/counting/cells.ts";
import { Stratifier } from "../../src/scoring/counting/strata.ts";

test.each([3, 40, 2000])("each record counts once in a stratum of intervals up to %i bases long", (longest) => {
  const random = seeded(longest);
  const below = (limit) => Math.floor(random() * limit);
  const records = Array.from({ length: 3000 }, () => {
    const start = below(10_000);
    return { start, end: start + (below(20) ? below(3) : below(200)), cell: below(CELLS) };
  });
  const strata = Array.from({ length: 4 }, () => {
    const intervals = [];
    for (let from = below(5), to = 0; from < 10_000; from = to + 1 + below(longest)) {
      to = from + 1 + below(longest);
      intervals.push([from, to]);
    }
    return intervals;
  });
  const expected = new Float64Array(strata.length * CELLS);
  for (const [stratum, intervals] of strata.entries())
    for (const { start, end, cell } of records)
      if (intervals.some(([from, to]) => start < to && end > from)) expected[stratum * CELLS + cell]++;

  const stratifier = new Stratifier(records.length);
  for (const { start, end, cell } of records) stratifier.add(start, end, cell);
  const table = new Float64Array(expected.length);
  stratifier.countInto(
    table,
    strata.map((intervals) => Uint32Array.from(intervals.flat())),
  );
  expect(table).toEqual(expected);
});
