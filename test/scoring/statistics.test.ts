import { describe, expect, test } from "vitest";
import { judge } from "../../src/gate/judge.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { validationTables } from "../../src/report/study.ts";
import { toRow } from "../../src/scoring/counting/intervals.ts";
import { detectionLimits } from "../../src/scoring/statistics/detection-limit.ts";
import { pooledRows } from "../../src/scoring/statistics/pool.ts";

const BINS = ["af:0-0.05", "af:0.05-0.1", "af:0.1-0.5", "af:0.5-1"];
const [GOOD, POOR, EMPTY] = [
  [200, 1],
  [80, 20],
  [0, 0],
];

/** The rows of a callset with these found and missed variants in each bin. */
function binned(bins, sample) {
  const row = (stratum, tp, fn) => ({ sample, ...toRow("a", { type: "snv", stratum, tp, fn, fp: null }) });
  const sum = (index) => bins.reduce((total, bin) => total + bin[index], 0);
  return [row("all", sum(0), sum(1)), ...bins.map(([tp, fn], index) => row(BINS[index], tp, fn))];
}

const limit = (rows) => detectionLimits(rows).map(({ fraction }) => fraction);

describe("the limit of detection", () => {
  test.each([
    ["is where the reliable bins start", [POOR, GOOD, GOOD, GOOD], 0.05],
    ["is never 0, which no variant can show", [GOOD, GOOD, GOOD, GOOD], 0.05],
    ["is not a good bin below a poor one", [GOOD, GOOD, POOR, GOOD], 0.5],
    ["is not reached when the highest bin is poor", [GOOD, GOOD, GOOD, POOR], null],
    ["passes over empty bins, and is never one", [EMPTY, GOOD, EMPTY, EMPTY], 0.05],
    ["goes by the lower bound, which 72 variants reach and 71 do not", [POOR, [71, 0], [72, 0], GOOD], 0.1],
  ])("%s", (_, bins, expected) => {
    expect(limit(binned(bins))).toEqual([expected]);
  });

  test("stops at a bin that a lockbox withheld", () => {
    const rows = binned([GOOD, GOOD, [0, 3], GOOD]);
    expect(limit(rows.filter(({ stratum }) => stratum !== BINS[2]))).toEqual([0.5]);
  });

  test("can be lower in the pool than in any sample, and is held to a maximum in each", () => {
    const samples = ["A", "B"].flatMap((sample) => binned([POOR, [50, 0], GOOD, GOOD], sample));
    const rows = [...samples, ...pooledRows(samples)];
    const parts = ["A", "B"].map((sample) => ({ sample, basis: {}, callsets: [] }));
    const thresholds = [{ type: "snv", metric: "detection_limit", max: 0.05 }];
    const checks = judge({ thresholds, samples: parts, callsets: ["a"] }, { samples: parts, rows });
    expect(checks.map(({ sample, value, cause }) => [sample, value, cause?.code])).toEqual([
      ["A", 0.1, "gate_above_maximum"],
      ["B", 0.1, "gate_above_maximum"],
      ["all", 0.05, undefined],
    ]);
    const report = { title: "", outcome: "neutral", blocks: validationTables({ rows }) };
    expect(renderMarkdown(report, [])).toContain("| all | a | SNV | 0.05 | 1.0000 (0.9638–1.0000) |");
  });
});

test("a pooled row sums each count, and its precision goes by the calls", () => {
  const row = (sample, counts) => ({ sample, ...toRow("a", { type: "snv", stratum: "all", ...counts }) });
  const rows = [
    row("A", { tp: 8, fn: 2, fp: 1, query_tp: 9, fp_genotype: 1 }),
    row("B", { tp: 1, fn: 9, fp: 4, query_tp: 6, fp_genotype: 2 }),
  ];
  expect(pooledRows(rows)).toEqual([row("all", { tp: 9, fn: 11, fp: 5, query_tp: 15, fp_genotype: 3 })]);
});
