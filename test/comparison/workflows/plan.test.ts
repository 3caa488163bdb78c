import { describe, expect, test } from "vitest";
import { parsePlan } from "../../../src/comparison/plan/read.ts";
import { sha256 } from "../../../src/core/digest.ts";
import { problemsOf } from "../../../src/core/errors.ts";
import { changeDigest, planChanges } from "../../../src/gate/review/plan-changes.ts";
import { pipeline, scorePipeline } from "../../support/pipeline.ts";
import { caller, draftPlan, FILES, precomputed, withHashes } from "../../support/plans.ts";

const pin = (path, text = path) => ({ path, sha256: sha256(text) });
const URL = "gs://bucket/panel.vcf";

/** `edit(workflow, plan)` changes a valid plan. */
function plan(edit = (_workflow, _plan) => {}) {
  const value = withHashes(draftPlan());
  scorePipeline(value, { files: { [URL]: "${input:panel}" } });
  Object.assign(value.inputs, { panel: pin("panel.vcf"), deep: pin("deep.bam") });
  value.inputs.reads.sidecars = [pin("reads.bai"), pin("reads.txt.bai"), pin("reads.txt.idx")];
  edit(value.comparators[0].workflow, value);
  return value;
}

const giving = (value) => (it) => Object.assign(it.inputs, { more: value });

function codesOf(value) {
  try {
    return parsePlan(JSON.stringify(value), "plan.json").warnings;
  } catch (error) {
    return problemsOf(error).map(({ code }) => code);
  }
}

describe("the plan's rules", () => {
  test.each([
    ["files inside other values", giving([{ left: "${input:deep}", right: "${binding:callable_bed}" }])],
    ["a sidecar", giving("${input:reads}.idx")],
    ["a shell's own variable", giving("${HOME} and ${x:-1}")],
    ["a pinned source", (it) => Object.assign(it, { source: { ...pin("main.wdl"), imports: [pin("a.wdl")] } })],
  ])("accept %s", (_, edit) => expect(codesOf(plan(edit))).toEqual([]));

  test.each([
    ["the truth inside another value", giving([{ left: "${binding:truth_vcf}" }]), "truth_exposed"],
    ["the truth behind a URL", (it) => Object.assign(it.files, { [URL]: "${input:effective}" }), "truth_exposed"],
    ["a path behind a URL", (it) => Object.assign(it.files, { [URL]: "data/truth.vcf" }), "placeholder_partial"],
    ["text behind a URL", (it) => Object.assign(it.files, { [URL]: "${comparator:id}" }), "placeholder_partial"],
    [
      "the truth's index",
      (it, { inputs }) => {
        inputs.truth.sidecars = [pin("truth.vcf.idx")];
        it.inputs.more = "${input:truth}.idx";
      },
      "truth_exposed",
    ],
    [
      "an import with the truth's bytes",
      (it) => Object.assign(it, { source: { ...pin("main.wdl"), imports: [pin("a.wdl", FILES["data/truth.vcf"])] } }),
      "truth_alias",
    ],
    ["an unknown input", giving("${input:nothing}"), "placeholder_unknown"],
    ["an ending that two sidecars have", giving("${input:reads}.bai"), "placeholder_unknown"],
    ["a placeholder inside text", giving("--bam ${input:reads}"), "placeholder_partial"],
    ["a tool's placeholder", giving("${output:callset}"), "placeholder_not_allowed"],
    ["a source with no hash", (it) => Object.assign(it, { source: { path: "other.wdl" } }), "missing_field"],
    ["a bundle with no digest", (it) => Object.assign(it, { source: { bundle: "demo@1.0.0" } }), "missing_field"],
    [
      "a caller that writes in the workflow's folder",
      (_, it) => it.comparators.push(withHashes(caller("c", { outputs: { callset: "workflows/wf/a.vcf" } }))),
      "output_clash",
    ],
  ])("refuse %s", (_, edit, code) => expect(codesOf(plan(edit))).toEqual([code]));

  test("keep one sample's truth from another sample's workflow", () => {
    const study = (input) =>
      plan((it, value) => {
        it.inputs.reads = "${input:any}";
        value.samples = [
          { id: "A", inputs: { any: input } },
          { id: "B", inputs: { any: "reads" }, bindings: { truth_vcf: "deep" } },
        ];
      });
    expect([codesOf(study("reads")), codesOf(study("deep"))]).toEqual([[], ["truth_exposed"]]);
  });
});

describe("a pull request", () => {
  test.each([
    ["a parameter", giving(30)],
    ["the source", (it) => Object.assign(it, { source: pin("main.wdl"), copy_inputs: true })],
    ["the use of the reference and of an index", giving(["${binding:reference_fasta}", "${input:reads}.idx"])],
    ["the URL of a file that the workflow had", (it) => Object.assign(it, { files: { "s3://b/p": "${input:panel}" } })],
    ["a second workflow", (_, it) => it.comparators.push({ ...pipeline(), id: "new" })],
  ])("may change %s", (_, edit) => expect(planChanges(plan(), plan(edit))).toEqual([]));

  test.each([
    [/another input, "deep"/, (it) => Object.assign(it.inputs, { reads: "${input:deep}" })],
    [/another input, "deep"/, giving({ nested: ["${input:deep}"] })],
    [/another input, "deep"/, (it) => Object.assign(it.files, { [URL]: "${input:deep}" })],
    [/changes the input "panel"/, (_, it) => Object.assign(it.inputs, { panel: pin("panel.vcf", "easier") })],
    [/which files form the callset/, (it) => Object.assign(it, { callset: "unfiltered" })],
    [/`sample`/, (_, it) => Object.assign(it.comparators[0], { sample: "NORMAL" })],
    [/`later_field`/, (it) => Object.assign(it, { later_field: true })],
    [/newly precomputed/, (_, it) => Object.assign(it, { comparators: [precomputed("wf", "deep")] })],
  ])("needs acceptance: %s", (what, edit) => {
    expect(planChanges(plan(), plan(edit))).toContainEqual(
      expect.objectContaining({ what: expect.stringMatching(what) }),
    );
    expect(changeDigest(plan(), plan(edit))).not.toBe(changeDigest(plan(), plan()));
  });

  test("may not replace a precomputed callset that a workflow also reads", () => {
    const withCalls = (input, text) =>
      plan((_, it) => {
        it.inputs[input] = pin("calls.vcf", text);
        it.comparators.push(precomputed("old", input));
      });
    expect(planChanges(withCalls("deep", "a"), withCalls("deep", "b"))).toEqual([]);
    expect(planChanges(withCalls("panel", "a"), withCalls("panel", "b"))).toMatchObject([{ input: "panel" }]);
  });
});
