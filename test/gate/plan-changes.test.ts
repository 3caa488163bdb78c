import { expect, test } from "vitest";
import { sha256 } from "../../src/core/digest.ts";
import { describeGateChange } from "../../src/gate/review/gate-changes.ts";
import { changeDigest, planChanges } from "../../src/gate/review/plan-changes.ts";
import { caller, draftPlan, precomputed, withHashes } from "../support/plans.ts";

const SLOT = { id: "pipeline", declared_engine: "nextflow", mode: "precomputed", callset_input: { slot: "calls" } };
const OTHER_FILES = "changes which files form the callset of the comparator";
const other = { path: "other", sha256: sha256("other") };

function plan(edit = () => {}) {
  const value = withHashes({ ...draftPlan(), gate: { thresholds: [{ type: "snv", metric: "recall", min: 0.9 }] } });
  value.inputs.calls = { path: "calls.vcf", sha256: sha256("calls") };
  value.inputs.deep = { path: "deep.bam", sha256: sha256("deep") };
  value.comparators.push(precomputed("frozen", "calls"), { ...SLOT, sample: "TUMOUR" });
  edit(value);
  return value;
}

test.each([
  ["a caller's argv", (it) => it.comparators[0].argv.push("-v")],
  ["a caller's tool", (it) => Object.assign(it.comparators[0].tool, { executable: other, expected_version: "2" })],
  ["a new caller", (it) => it.comparators.push(caller("new"))],
  ["a callset that was precomputed already", (it) => Object.assign(it.inputs, { calls: other })],
  ["where the truth lies", (it) => Object.assign(it.inputs.truth, { path: "moved.vcf" })],
  [
    "a caller's limits and label",
    (it) => Object.assign(it.comparators[0], { limits: { cpus: 1 }, declared_engine: "x" }),
  ],
  ["a caller's use of the reference", (it) => it.comparators[0].analysis_inputs.push("reference")],
  ["where a caller writes", (it) => Object.assign(it.comparators[0].outputs, { callset: "a.vcf", stats: "b.txt" })],
  [
    "a file for a slot",
    (it) => [Object.assign(it.comparators[1], { callset_input: { slot: "other" } }), delete it.inputs.calls],
  ],
  ["$schema", (it) => Object.assign(it, { $schema: "x" })],
])("a pull request may change %s", (_, edit) => {
  expect(planChanges(plan(), plan(edit))).toEqual([]);
});

test.each([
  ['changes the truth (input "truth")', (it) => Object.assign(it.inputs, { truth: other })],
  ['changes the truth (input "truth")', (it) => Object.assign(it.inputs.truth, { sidecars: [other] })],
  ['changes the callable regions (input "callable")', (it) => Object.assign(it.inputs, { callable: other })],
  ['changes the input "reads"', (it) => Object.assign(it.inputs, { reads: other })],
  ['adds the input "hints"', (it) => Object.assign(it.inputs, { hints: other })],
  ["changes `bindings`", (it) => Object.assign(it.bindings, { truth_vcf: "reads" })],
  ["changes the evaluator", (it) => it.evaluation.argv.pop()],
  ["changes the thresholds", (it) => Object.assign(it.gate.thresholds[0], { min: 0.8 })],
  ["changes the thresholds", (it) => delete it.gate],
  ["changes whether the data is public", (it) => Object.assign(it, { data: "public" })],
  ['changes the `sample` of the comparator "copy"', (it) => Object.assign(it.comparators[0], { sample: "NORMAL" })],
  ['changes the `sample` of the comparator "pipeline"', (it) => Object.assign(it.comparators[2], { sample: "NORMAL" })],
  ['changes the `sample` of the comparator "pipeline"', (it) => delete it.comparators[2].sample],
  ['changes the `future` of the comparator "copy"', (it) => Object.assign(it.comparators[0], { future: true })],
  [`${OTHER_FILES} "copy"`, (it) => Object.assign(it.comparators[0], { callset: ["unfiltered"] })],
  [`${OTHER_FILES} "copy"`, (it) => Object.assign(it.comparators[0], { callset: ["callset", "rescued"] })],
  [`${OTHER_FILES} "frozen"`, (it) => Object.assign(it.comparators[1], { callset_input: ["calls", "reads"] })],
  [`${OTHER_FILES} "pipeline"`, (it) => Object.assign(it.comparators[2], { callset_input: { slot: "release" } })],
  [
    'gives the comparator "copy" another input, "deep"',
    (it) => Object.assign(it.comparators[0], { analysis_inputs: ["deep"] }),
  ],
  ["changes the thresholds", (it) => Object.assign(it.gate, { unscorable_truth: "leave_out" })],
  ['drops the comparator "copy"', (it) => it.comparators.shift()],
  ['makes the comparator "copy" newly precomputed', (it) => it.comparators.splice(0, 1, precomputed("copy", "calls"))],
  [
    'makes the comparator "pipeline" newly precomputed',
    (it) => it.comparators.splice(2, 1, precomputed("pipeline", "calls")),
  ],
])("a maintainer must accept that it %s", (what, edit) => {
  expect(planChanges(plan(), plan(edit)).map((change) => change.what)).toEqual([what]);
});

test("the digest of a change outlasts edits to a caller, and no other edit", () => {
  const lower = (min, more = () => {}) =>
    changeDigest(
      plan(),
      plan((it) => [Object.assign(it.gate.thresholds[0], { min }), more(it)]),
    );
  expect(lower(0.8, (it) => it.comparators[0].argv.push("-v"))).toBe(lower(0.8));
  const resampled = lower(0.8, (it) => Object.assign(it.comparators[0], { sample: "NORMAL" }));
  expect(new Set([lower(0.8), lower(0.1), resampled, changeDigest(plan())]).size).toBe(4);
});

test("a changed gate is spelt out for the maintainer", () => {
  const [recall, precision] = ["recall", "precision"].map((metric) => ({ type: "snv", metric, min: 0.98 }));
  const looser = { thresholds: [precision, { ...recall, min: 0.5, sample: "A" }], unscorable_truth: "leave_out" };
  expect(describeGateChange({ thresholds: [recall, precision] }, looser)).toBe(
    ' It takes out SNV recall with min 0.98. It puts in SNV recall with sample "A", min 0.5; unscorable_truth "leave_out".',
  );
  expect(describeGateChange({ thresholds: [recall] }, undefined)).toBe(" It takes out SNV recall with min 0.98.");
});
