import { expect, test } from "vitest";
import { selectAll, selectComparators, slotsOf } from "../../../src/comparison/inputs/selection.ts";
import { resolvePlan } from "../../../src/comparison/plan/resolve.ts";

const pin = (path, fields = {}) => ({ path, sha256: "0".repeat(64), ...fields });

const value = {
  inputs: {
    ref: pin("ref.fa"),
    truth: pin("truth.vcf", { sealed: pin("truth.vcf.age") }),
    bed: pin("regions.bed"),
    reads: pin("reads.bam", { root: "data", sidecars: [pin("reads.bai")] }),
  },
  bindings: {
    reference_fasta: "ref",
    truth_vcf: "truth",
    confident_bed: "bed",
    callable_bed: "bed",
    effective_bed: "bed",
  },
  comparators: [
    {
      id: "caller",
      mode: "execute",
      tool: { executable: pin("call") },
      argv: ["${input:reads}"],
      outputs: { callset: "a.vcf" },
    },
    { id: "given", mode: "precomputed", callset_input: { slot: "calls" } },
  ],
  evaluation: { builtin: "allele-match" },
};

test("a plan has one sample and restricted data, and stays as written", () => {
  const written = structuredClone(value);
  const plan = resolvePlan({ value });
  expect(plan).toMatchObject({
    data: "restricted",
    reference: "ref",
    evaluators: [],
    samples: [{ bindings: value.bindings }],
  });
  expect(plan.samples[0].comparators.map(({ origin, parts }) => [origin, parts])).toEqual([
    ["execute", ["callset"]],
    ["slot", ["calls"]],
  ]);
  expect(plan.value).toEqual(written);
});

test("each file has its place in the plan as its ID, its format and its input's root", () => {
  const { files } = selectAll(resolvePlan({ value }));
  expect(files.map(({ id, format, source }) => [id, format ?? source.root])).toEqual([
    ["inputs.ref", "fasta"],
    ["inputs.truth", undefined],
    ["inputs.bed", "bed"],
    ["inputs.reads", "data"],
    ["inputs.reads.sidecars[0]", "data"],
    ["comparators[1].callset_input", undefined],
    ["comparators[0].tool.executable", undefined],
  ]);
  expect(files[1].sealed).toMatchObject({ id: "inputs.truth.sealed", source: { path: "truth.vcf.age" } });
});

test("one comparator's selection has nothing of the truth or of the others", () => {
  const selection = selectComparators(resolvePlan({ value }), "caller");
  expect(selection.files.map(({ source }) => source.path)).toEqual(["reads.bam", "reads.bai", "ref.fa", "call"]);
  expect(slotsOf(selection)).toEqual([]);
  expect(slotsOf(selectAll(resolvePlan({ value })))).toEqual(["calls"]);
});
