import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readPlan } from "../../src/comparison/plan/read.ts";
import { changeDigest, planChanges } from "../../src/gate/review/plan-changes.ts";
import { gate, RECALL } from "../support/gate.ts";
import { vcf } from "../support/plans.ts";
import { copier, every, ranStudy, study } from "../support/studies.ts";

const AGREEMENT = { type: "snv", metric: "agreement" };
const gated =
  (...thresholds) =>
  (plan) =>
    Object.assign(plan.gate, { thresholds });
const failures = ({ output }) =>
  output.checks.filter(({ passed }) => !passed).map(({ sample, cause }) => [sample, cause.code].join(" ").trim());
const messages = ({ problems }) => problems.map(({ message }) => message).join("\n");

describe("a study's gate", () => {
  test("fails for one bad sample though the pool passes, and says which", async () => {
    const run = await ranStudy(gated({ ...RECALL, min: 0.9 }));
    const result = await gate(run, { out: join(run.cwd, "report") });
    expect(result.output.checks.map(({ sample, passed }) => [sample, passed])).toEqual([
      ["A1", true],
      ["A2", true],
      ["B", false],
      ["all", true],
    ]);
    expect(messages(result)).toBe("SNV recall of given in B is 0.5000, below the minimum of 0.9.");
    const report = (name) => readFileSync(join(run.cwd, "report", name), "utf8");
    expect(report("summary.md")).toMatch(
      /given in B.*2 variants missed.*Agreement between replicates.*A1, A2.*0\.9048/s,
    );
    expect(report("junit.xml")).toContain('name="test-run.B.given"');
  });

  test.each([
    [{ ...RECALL, min: 0.9, sample: "all" }, []],
    [{ ...RECALL, min: 0.99, sample: "A1" }, []],
    [{ ...RECALL, min: 0.99, sample: "all" }, ["all gate_below_minimum"]],
    [{ ...RECALL, min: 0, sample: "C" }, ["C gate_row_missing"]],
    [{ ...RECALL, min: 0, callset: "other" }, ["all gate_row_missing"]],
    [{ ...AGREEMENT, min: 0.9 }, []],
    [{ ...AGREEMENT, min: 0.9, bound: "lower" }, ["gate_below_minimum"]],
    [{ ...AGREEMENT, min: 0, group: "b" }, ["gate_row_missing"]],
    [{ ...AGREEMENT, min: 0, type: "indel" }, ["gate_undefined"]],
    [{ type: "snv", metric: "detection_limit", max: 1, sample: "B" }, ["B gate_row_missing"]],
  ])("holds the samples that %j covers", async (threshold, expected) => {
    expect(failures(await gate(await ranStudy(gated(threshold))))).toEqual(expected);
  });

  test("holds a sample to its own must-detect list, and the others to the gate's", async () => {
    const lists = (plan) => {
      plan.gate.must_detect = "shared";
      plan.samples[2].must_detect = "own";
    };
    const withLists = async (shared, own) =>
      failures(
        await gate(
          await ranStudy(lists, { "data/shared.vcf": vcf([shared], "list"), "data/own.vcf": vcf([own], "list") }),
        ),
      );
    expect(await withLists(10, 202)).toEqual([]);
    expect(await withLists(105, 217)).toEqual(["A2 gate_not_detected", "B gate_not_detected"]);
  });

  test("holds each sample to max_left_out", async () => {
    const edit = (plan) => {
      plan.bindings.callable_bed = "callable_bed";
      plan.gate.max_left_out = { confident_bases: 10 };
    };
    expect(failures(await gate(await ranStudy(edit, { "data/callable.bed": "chr1\t0\t250\n" })))).toEqual([
      "B gate_left_out",
    ]);
  });

  test("compares each sample and the pool with the baseline's, and names what a sample lost", async () => {
    const drop = gated({ ...RECALL, max_drop: 0.03 });
    const baseline = (await ranStudy(drop)).out;
    expect(failures(await gate(await ranStudy(drop), { baseline }))).toEqual([]);
    const worse = await gate(await ranStudy(drop, { "data/b.vcf": vcf([202]) }), { baseline });
    expect(failures(worse)).toEqual(["B gate_dropped"]);
    expect(worse.output.changes.map(({ sample, lost }) => [sample, lost.alleles])).toEqual([
      ["A1", []],
      ["A2", []],
      ["B", [expect.stringContaining("chr1:207")]],
    ]);
    const fewer = await gate(await ranStudy((plan) => drop(plan) && plan.samples.pop()), { baseline });
    expect(failures(fewer)).toEqual(["gate_baseline_differs", "all gate_baseline_missing"]);
    expect(messages(fewer)).toContain("only one has B");
  });
});

describe("a policy", () => {
  const OTHER_READS = { "data/b.vcf": vcf(every(202, 4)) };
  const withCaller = (plan) => plan.comparators.push(copier());
  const CHANGES = [
    ['drops the sample "B"', (plan) => plan.samples.pop()],
    ['renames the sample "B" to "C"', (plan) => (plan.samples[2].id = "C")],
    ['adds the sample "C"', (plan) => plan.samples.push({ ...plan.samples[0], id: "C", group: undefined })],
    ['changes the `group` of the sample "A2"', (plan) => delete plan.samples[1].group],
    ['changes the `inputs` of the sample "A2"', (plan) => (plan.samples[1].inputs.calls = "a1")],
    ['changes the `bindings` of the sample "B"', (plan) => (plan.samples[2].bindings.confident_bed = "a_bed")],
    ['changes the input "b" of B', () => {}, OTHER_READS],
    [
      'gives the comparator "copy" another input, "a1"',
      (plan) =>
        Object.assign(
          plan.comparators[1],
          copier({ analysis_inputs: undefined, argv: ["${input:a1}", "${output:callset}"] }),
        ),
    ],
  ];
  const changed = (edit) => (plan) => withCaller(plan) && edit(plan);
  const judged = async (edit, files) => gate(await ranStudy(changed(edit), files), { policy: study(withCaller).plan });

  test("passes the same study", async () => {
    expect(failures(await judged(() => {}))).toEqual([]);
  });

  test.each(CHANGES)("fails a run, and a pull request, that %s", async (what, edit, files) => {
    expect(messages(await judged(edit, files))).toContain(what);
    const [base, head] = [study(withCaller), study(changed(edit), files)].map(({ plan }) => readPlan(plan).value);
    expect(planChanges(base, head).map(({ what }) => what)).toContain(what);
    expect(changeDigest(base, head)).not.toBe(changeDigest(base, base));
  });

  test("fails a run whose own gate narrows a threshold to the pool", async () => {
    expect(messages(await judged(gated({ ...RECALL, min: 0.5, sample: "all" })))).toContain("lowers or drops");
  });

  test("lets a pull request replace a sample's precomputed callset", () => {
    const [base, head] = [study(), study(undefined, OTHER_READS)].map(({ plan }) => readPlan(plan).value);
    expect(planChanges(base, head)).toEqual([]);
  });
});
