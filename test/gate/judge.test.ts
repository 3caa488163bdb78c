import { describe, expect, it } from "vitest";
import { judge } from "../../src/gate/judge.ts";
import { toRow } from "../../src/scoring/counting/intervals.ts";

const basis = { truth: ["t"], regions: "e", reference: "r", method: "m" };

function scoresOf(found, extra = {}) {
  const rows = Object.entries(found).flatMap(([callset, tp]) => [
    toRow(callset, { type: "snv", stratum: "all", tp, fp: 1, fn: 100 - tp }),
    toRow(callset, { type: "indel", stratum: "all", tp: 0, fp: 2, fn: 0 }),
    toRow(callset, { type: "snv", stratum: "af:0-0.05", tp: 5, fp: null, fn: 5 }),
  ]);
  return { basis, rows, callsets: Object.keys(found).map((callset) => ({ callset })), ...extra };
}

const recall = (fields) => ({ type: "snv", metric: "recall", ...fields });
const baseline = (...args) => ({ label: "the baseline", scores: scoresOf(...args) });

function failures(thresholds, scores, baselines, policy) {
  const checks = judge(
    { thresholds, samples: [{ basis, must_detect: policy?.mustDetect }], callsets: ["a"], ...policy },
    scores,
    baselines,
  );
  return checks.filter(({ passed }) => !passed).map(({ callset, cause }) => [callset, cause.code].join(" ").trim());
}

describe("a minimum", () => {
  it.each([
    [recall({ min: 0.98 }), []],
    [recall({ min: 0.99 }), ["b gate_below_minimum"]],
    [recall({ min: 0.99, callset: "a" }), []],
    [recall({ min: 0.95, bound: "lower" }), ["b gate_below_minimum"]],
    [recall({ min: 0.5, stratum: "af:0-0.05" }), []],
    [recall({ min: 0.99, metric: "f1" }), ["b gate_below_minimum"]],
    [recall({ min: 0, callset: "c" }), ["c gate_row_missing"]],
    [recall({ min: 0, callset: "a", stratum: "hard" }), ["a gate_row_missing"]],
    [recall({ min: 0, callset: "a", type: "indel", metric: "precision" }), ["a gate_no_truth"]],
    [recall({ min: 0, callset: "a", stratum: "af:0-0.05", metric: "precision" }), ["a gate_undefined"]],
  ])("of %j fails %j", (threshold, expected) => {
    expect(failures([threshold], scoresOf({ a: 99, b: 98 }))).toEqual(expected);
  });

  it("cannot be met by a callset that is absent", () => {
    expect(failures([recall({ min: 0 })], scoresOf({ b: 98 }))).toEqual(["a gate_row_missing"]);
  });

  it.each([
    [957_530, 957_510, 0, "0.95753 → 0.95751"],
    [990_040, 987_960, 0.002, "0.99004 → 0.98796"],
    [990_000, 980_000, 0.002, "0.9900 → 0.9800"],
  ])(
    "or a drop from %i to %i in a million, past %f, has the digits that show it",
    (before, now, max_drop, observed) => {
      const of = (tp) =>
        scoresOf({ a: 0 }, { rows: [toRow("a", { type: "snv", stratum: "all", tp, fp: 0, fn: 1e6 - tp })] });
      const policy = { thresholds: [recall({ max_drop })], samples: [{ basis }], callsets: ["a"] };
      expect(judge(policy, of(now), [{ label: "it", scores: of(before) }])).toMatchObject([
        { passed: false, observed },
      ]);
    },
  );

  it("is never shown as met when it is missed by a hair", () => {
    const rows = [toRow("a", { type: "snv", stratum: "all", tp: 989_999, fp: 0, fn: 10_001 })];
    expect(
      judge({ thresholds: [recall({ min: 0.99 })], samples: [{ basis }], callsets: ["a"] }, scoresOf({}, { rows })),
    ).toMatchObject([{ passed: false, observed: "0.989999" }]);
  });
});

describe("a largest drop", () => {
  it.each([
    ["exactly that drop", [baseline({ a: 99 })], []],
    ["a rise", [baseline({ a: 50 })], []],
    ["a larger drop", [baseline({ a: 100 })], ["a gate_dropped"]],
    ["a larger drop from either of two baselines", [baseline({ a: 100 }), baseline({ a: 98 })], ["a gate_dropped"]],
    ["no baseline", [], ["a gate_baseline_missing"]],
    ["a baseline without the callset", [baseline({ b: 98 })], ["a gate_baseline_missing"]],
    ...["truth", "regions", "reference", "method"].map((part) => [
      `a baseline with another ${part}`,
      [baseline({ a: 98 }, { basis: { ...basis, [part]: "other" } })],
      ["gate_baseline_differs", "a gate_baseline_missing"],
    ]),
  ])("is judged against %s", (_, baselines, expected) => {
    expect(failures([recall({ max_drop: 0.01 })], scoresOf({ a: 98 }), baselines)).toEqual(expected);
  });
});

describe("a gate", () => {
  it.each([
    [{ skipped: { symbolic: 0 } }, []],
    [{ skipped: { symbolic: 2 } }, ["a gate_unscorable_truth"]],
    [{ skipped: { symbolic: 2 }, unscorable: 0 }, []],
    [undefined, ["a gate_unscorable_truth"]],
  ])("holds a threshold on all variants to a truth of %j", (truth, expected) => {
    const rows = [toRow("a", { type: "all", stratum: "all", tp: 1, fp: 0, fn: 0 })];
    expect(failures([recall({ type: "all", min: 1 })], scoresOf({}, { rows, truth }))).toEqual(expected);
  });

  it("fails with no threshold", () => {
    expect(failures([], scoresOf({ a: 100 }))).toEqual(["gate_no_thresholds"]);
  });

  it("fails scores against a truth that is not the policy's", () => {
    expect(failures([recall({ min: 0 })], scoresOf({ a: 100 }, { basis: { ...basis, truth: ["trimmed"] } }))).toEqual([
      "gate_policy_differs",
    ]);
  });

  it.each([
    ["list", { listed: 3, missed: 0 }, []],
    ["list", { listed: 3, missed: 1 }, ["a gate_not_detected"]],
    ["list", { listed: 0, missed: 0 }, ["a gate_must_detect_unchecked"]],
    ["list", undefined, ["a gate_must_detect_unchecked"]],
    ["shorter list", { listed: 2, missed: 0 }, ["a gate_must_detect_unchecked"]],
  ])("holds a run that checked the %s with %j", (must_detect, found, expected) => {
    const scores = scoresOf({ a: 100 }, { must_detect, callsets: [{ callset: "a", must_detect: found }] });
    expect(failures([recall({ min: 0 })], scores, [], { mustDetect: "list" })).toEqual(expected);
  });
});
