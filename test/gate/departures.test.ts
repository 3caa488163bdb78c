import { describe, expect, it } from "vitest";
import { readJson, readText } from "../support/files.ts";
import { gate, RECALL, ran, scored } from "../support/gate.ts";
import { vcf } from "../support/plans.ts";

const messages = ({ problems }) => problems.map(({ message }) => message);

/** The parent has two of the truth's three variants, and the child one. */
const FAMILY = {
  "data/reads.txt": vcf([60, 80])
    .replace("INFO\n", "INFO\tFORMAT\tCHILD\tPARENT\n")
    .replace("PASS\t.\n", "PASS\t.\tGT\t0/1\t0/1\n")
    .replace("PASS\t.\n", "PASS\t.\tGT\t0/0\t0/1\n"),
};
const sampled = (sample, more) => (plan) => [Object.assign(plan.comparators[0], { sample }), more?.(plan)];

describe("another sample", () => {
  it("turns a failed gate green, and so fails by name under the policy", async () => {
    const [child, parent] = [await ran([], sampled("CHILD"), FAMILY), await ran([], sampled("PARENT"), FAMILY)];
    expect([(await gate(child)).codes, (await gate(parent)).codes]).toEqual([["gate_below_minimum"], []]);
    expect(messages(await gate(parent, { policy: child.plan }))).toEqual([
      expect.stringContaining('changes the `sample` of the comparator "mine"'),
    ]);
    expect((await gate(parent, { policy: parent.plan })).codes).toEqual([]);
  });

  it("makes a baseline run incomparable", async () => {
    const noDrop = (plan) => Object.assign(plan.gate, { thresholds: [{ ...RECALL, max_drop: 0 }] });
    const [child, parent] = [await ran([], sampled("CHILD"), FAMILY), await ran([], sampled("PARENT", noDrop), FAMILY)];
    const { codes, output } = await gate(parent, { baseline: child.out });
    expect([codes, output.changes[0].gained]).toEqual([["gate_baseline_differs", "gate_baseline_missing"], undefined]);
    expect((await gate(parent, { baseline: parent.out })).codes).toEqual([]);
  });

  it("makes a pinned baseline incomparable", async () => {
    const pinned = (plan) => {
      plan.inputs.base = { path: "base.json" };
      plan.gate = { thresholds: [{ ...RECALL, max_drop: 0 }], baseline: "base" };
    };
    const child = await ran([], sampled("CHILD"), FAMILY);
    const files = { ...FAMILY, "base.json": readText(child.out, "scores.json") };
    expect(readJson(child.out, "scores.json").callsets).toMatchObject([{ sample: "CHILD" }]);
    expect(messages(await gate(await ran([], sampled("PARENT", pinned), files)))[0]).toContain("sample of mine");
    expect((await gate(await ran([], sampled("CHILD", pinned), files))).codes).toEqual([]);
  });
});

describe("a run that meets its policy's thresholds", () => {
  const strict = (edit) => (plan) => {
    plan.data = undefined;
    plan.gate.max_left_out = { confident_bases: 50 };
    edit?.(plan);
  };
  const judged = async (edit, input) =>
    gate(await ran([60, 80], strict(edit)), { policy: scored([60, 80], strict()).plan, ...input });
  const threshold = (fields) => (plan) => Object.assign(plan.gate.thresholds[0], fields);

  it.each([
    ['the threshold "SNV recall"', threshold({ min: 0.1 })],
    ['the threshold "SNV recall"', threshold({ callset: "mine" })],
    ['the threshold "SNV recall"', threshold({ min: undefined, max_drop: 0 })],
    ['the threshold "SNV recall"', threshold({ metric: "precision" })],
    ["`max_left_out.confident_bases`", (plan) => Object.assign(plan.gate.max_left_out, { confident_bases: 51 })],
    ["`max_left_out.confident_bases`", (plan) => delete plan.gate.max_left_out],
    ["cannot be scored", (plan) => Object.assign(plan.gate, { unscorable_truth: "leave_out" })],
  ])("fails when its own gate is looser in %s", async (what, edit) => {
    expect(messages(await judged(edit))).toEqual([expect.stringContaining(what)]);
    expect((await judged(edit, { ignore_own_gate: true })).codes).toEqual([]);
  });

  it.each([
    ["`bindings`", (plan) => Object.assign(plan.bindings, { confident_bed: "effective" })],
    ["whether the data is public", (plan) => Object.assign(plan, { data: "public" })],
  ])("fails when it changes %s", async (what, edit) => {
    expect(messages(await judged(edit, { ignore_own_gate: true }))).toEqual([expect.stringContaining(what)]);
  });

  it.each([
    ["the same gate", undefined],
    ["a higher minimum", threshold({ min: 0.65 })],
    ["another name", (plan) => Object.assign(plan, { run_id: "renamed" })],
  ])("passes with %s", async (_, edit) => {
    expect((await judged(edit)).codes).toEqual([]);
  });
});
