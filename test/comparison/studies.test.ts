import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import inputsCommand from "../../src/commands/comparison/inputs.ts";
import { invoke } from "../../src/commands/define.ts";
import { dryRun } from "../../src/comparison/dry-run.ts";
import { execute } from "../../src/comparison/execute.ts";
import { readPlan } from "../../src/comparison/plan/read.ts";
import { problemsOf } from "../../src/core/errors.ts";
import { readJson } from "../support/files.ts";
import { RECALL, runWith } from "../support/gate.ts";
import { testHost } from "../support/host.ts";
import { draftPlan, script, vcf } from "../support/plans.ts";
import { copier, every, genotyped, ranStudy, STUDY_FILES, study } from "../support/studies.ts";

const scoresOf = ({ out }) => readJson(out, "scores.json");
const totals = (run, callset = "given") =>
  scoresOf(run)
    .rows.filter((row) => row.callset === callset && row.type === "all" && row.stratum === "all")
    .map(({ sample, tp, fp, fn }) => [sample, tp, fp, fn]);
const TOTALS = [
  ["A1", 20, 0, 0],
  ["A2", 19, 1, 1],
  ["B", 2, 0, 2],
  ["all", 41, 1, 3],
];

function problemsIn(edit, files) {
  try {
    return readPlan(study(edit, files).plan).warnings;
  } catch (error) {
    return problemsOf(error);
  }
}

describe("a study", () => {
  test("runs each comparator for each sample, against that sample's truth, and sums the rows", async () => {
    const run = await ranStudy((plan) => plan.comparators.push(copier()));
    expect([totals(run), totals(run, "copy")]).toEqual([TOTALS, TOTALS]);
    expect(readFileSync(join(run.out, "samples/B/calls/copy.vcf"), "utf8")).toBe(STUDY_FILES["data/b.vcf"]);
    const { files, tools, samples } = run.manifest();
    expect(files.map(({ path }) => path).filter((path) => path.startsWith("samples/A2/"))).toEqual([
      "samples/A2/calls/copy.vcf",
      "samples/A2/logs/callers/copy.1.log",
      "samples/A2/outcomes/copy.alleles.tsv",
      "samples/A2/outcomes/effective.bed",
      "samples/A2/outcomes/given.alleles.tsv",
    ]);
    expect(tools).toHaveLength(1);
    expect(samples.map(({ id, regions }) => [id, regions.effective_bases])).toEqual(
      ["A1", "A2", "B"].map((id) => [id, 200]),
    );
    const pool = scoresOf(run).rows.find(({ sample, type }) => sample === "all" && type === "snv");
    expect(pool).toMatchObject({ recall: 41 / 44, recall_low: expect.closeTo(0.829, 2) });
  });

  test("takes each sample's calls from its own column of one joint callset", async () => {
    const joint = genotyped(
      [
        [10, "0/1\t0/1\t0/0"],
        [15, "0/1\t0/0\t0/0"],
        [202, "0/0\t0/0\t1/1"],
      ],
      "a1\ta2\tb",
    );
    const run = await ranStudy(
      (plan) => {
        plan.comparators[0].callset_input = "joint";
        for (const sample of plan.samples)
          Object.assign(sample, { inputs: undefined, column: sample.id.toLowerCase() });
      },
      { "data/joint.vcf": joint },
    );
    expect(totals(run).map(([, tp]) => tp)).toEqual([2, 1, 1, 4]);
    expect(scoresOf(run).agreement[0]).toMatchObject({ shared: 1, only_first: 1, only_second: 0 });
  });

  test("has a slot for each sample's callset", async () => {
    const folder = study((plan) => {
      plan.comparators[0].callset_input = { slot: "new" };
      for (const sample of plan.samples) delete sample.inputs;
    });
    const slot = Object.fromEntries(
      ["A1", "A2", "B"].map((id) => [`new@${id}`, join(folder.cwd, `data/${id.toLowerCase()}.vcf`)]),
    );
    const run = (slot) => execute(testHost(), readPlan(folder.plan), { out: folder.out, root: {}, slot });
    await expect(run({ new: slot["new@B"] })).rejects.toThrow('"new@A1" is not set');
    await run(slot);
    expect(totals(folder)).toEqual(TOTALS);
  });

  test("gives a third-party evaluator each sample's own truth and regions, and pools its tables", async () => {
    const summary = `t=$(grep -vc "^#" "$1"); c=$(grep -vc "^#" "$2"); from=$(cut -f2 "$3")
printf 'Threshold True-pos-baseline True-pos-call False-pos False-neg Precision Sensitivity F-measure\\n---\\nNone %s %s %s %s 0 0 0\\n' $c $c $from $((t - c)) > "$4.txt"`;
    const run = await ranStudy(
      (plan) => (plan.evaluation = { ...draftPlan().evaluation, scores: { format: "vcfeval", output: "count" } }),
      { "tools/evaluator": script(summary) },
    );
    expect(totals(run)).toEqual([
      ["A1", 20, 0, 0],
      ["A2", 20, 0, 0],
      ["B", 2, 100, 2],
      ["all", 42, 100, 2],
    ]);
    expect(scoresOf(run).agreement[0]).toMatchObject({ shared: 19, only_first: 1, only_second: 1 });
  });

  test("is rehearsed by a dry run, which finds a fault in the last sample's truth", async () => {
    expect((await runWith(dryRun, study())).problems).toEqual([]);
    const { problems } = await runWith(
      dryRun,
      study(undefined, { "data/b.truth.vcf": vcf([202]).replaceAll("chr1", "1") }),
    );
    expect(problems).toMatchObject([{ file: expect.stringContaining("b.truth.vcf") }]);
  });

  test.each([
    ["given@A2", ["data/a2.vcf", "data/ref.fa"]],
    ["given", ["data/a1.vcf", "data/a2.vcf", "data/b.vcf", "data/ref.fa"]],
  ])("lists for %s only what it needs", async (only, paths) => {
    const { output } = await invoke(inputsCommand, { plan: study().plan, only }, testHost(), String);
    expect(output.files.map(({ path }) => path)).toEqual(paths);
  });
});

describe("agreement between replicates", () => {
  const agreement = async (first, second, edit, files) => {
    const run = await ranStudy(edit, { "data/a1.vcf": genotyped(first), "data/a2.vcf": genotyped(second), ...files });
    return scoresOf(run).agreement.filter(({ type }) => type === "snv");
  };

  test("counts another genotype as one disagreement, whichever replicate comes first", async () => {
    const [first, second] = [
      [10, 15, 20, 25, 30],
      [10, 15, [20, "1/1"], 35],
    ];
    const common = {
      group: "a",
      samples: ["A1", "A2"],
      genotypes_compared: true,
      shared: 2,
      other_genotype: 1,
      agreement: 2 / 6,
    };
    expect(await agreement(first, second)).toMatchObject([{ ...common, only_first: 2, only_second: 1 }]);
    expect(await agreement(second, first)).toMatchObject([{ ...common, only_first: 1, only_second: 2 }]);
  });

  test.each([
    ["chr1\t0\t50\n", { shared: 2, only_first: 0, agreement: 1 }],
    ["chr1\t0\t200\n", { shared: 2, only_first: 1, agreement: 2 / 3 }],
  ])("looks only inside the regions that both have: %j", async (bed, expected) => {
    const edit = (plan) => (plan.samples[1].bindings.confident_bed = "a2_bed");
    expect(await agreement([10, 15, 100], [10, 15], edit, { "data/a2.bed": `#a2\n${bed}` })).toMatchObject([expected]);
  });

  test("is refused by a dry run when the replicates share no region", async () => {
    const { problems } = await runWith(
      dryRun,
      study((plan) => (plan.samples[1].bindings.confident_bed = "far_bed"), { "data/far.bed": "chr1\t250\t300\n" }),
    );
    expect(problems).toMatchObject([{ code: "replicates_apart", message: expect.stringContaining("A1 and A2") }]);
  });

  test("is nil where one replicate has no call", async () => {
    expect(await agreement([], every(10, 3))).toMatchObject([{ only_second: 3, agreement: 0 }]);
  });
});

describe("a study's plan", () => {
  test("is valid as the tests write it", () => {
    expect(problemsIn((plan) => plan.comparators.push(copier()))).toEqual([]);
  });

  test.each([
    ["another sample's truth as a callset", (plan) => (plan.samples[0].inputs.calls = "b_truth"), "truth_exposed"],
    [
      "another sample's regions in a caller's argv",
      (plan) =>
        plan.comparators.push(copier({ analysis_inputs: undefined, argv: ["${input:calls}", "${input:b_bed}"] })),
      "truth_exposed",
    ],
    [
      "another sample's regions as the callable ones that a caller gets",
      (plan) => {
        plan.samples = [
          { ...plan.samples[0], bindings: { ...plan.samples[0].bindings, callable_bed: "b_bed" } },
          { ...plan.samples[2], bindings: { ...plan.samples[2].bindings, callable_bed: "b_bed" } },
        ];
        plan.comparators.push(copier({ argv: ["${input:calls}", "${binding:callable_bed}"] }));
      },
      "truth_exposed",
    ],
    ["another sample's must-detect list as a callset", (plan) => (plan.samples[2].must_detect = "a1"), "truth_exposed"],
    ["a copy of another sample's truth", (plan) => (plan.inputs.a1.path = "data/b.truth.vcf"), "truth_alias"],
    [
      "a threshold on the agreement of a callset with itself",
      (plan) => {
        plan.samples[1].inputs.calls = "a1";
        plan.gate.thresholds = [{ type: "snv", metric: "agreement", min: 1 }];
      },
      "gate_form",
    ],
    [
      "a threshold on the agreement of a callset with its bytes under another name",
      (plan) => {
        plan.inputs.a2.path = "data/a1.vcf";
        plan.gate.thresholds = [{ type: "snv", metric: "agreement", min: 1 }];
      },
      "gate_form",
    ],
    ["a sample with no truth", (plan) => delete plan.samples[1].bindings.truth_vcf, "missing_field"],
    ["a sample that does not say what a name means", (plan) => delete plan.samples[1].inputs, "plan_input_unknown"],
    ["a misspelt name", (plan) => (plan.samples[1].inputs.cals = "a2"), "sample_input_unused"],
    ["ids that differ only in case", (plan) => (plan.samples[1].id = "a1"), "id_duplicate"],
    ["a sample named as the pool", (plan) => (plan.samples[1].id = "all"), "invalid_value"],
    [
      "a reference of a sample's own",
      (plan) => (plan.samples[1].bindings.reference_fasta = "reference"),
      "unknown_field",
    ],
    ["a sample that is not an object", (plan) => (plan.samples[1] = null), "invalid_value"],
    ["a comparator that is not an object", (plan) => plan.comparators.push(null), "invalid_value"],
    [
      "a threshold on an unknown sample",
      (plan) => (plan.gate.thresholds = [{ ...RECALL, min: 1, sample: "C" }]),
      "gate_cannot_pass",
    ],
    [
      "a threshold on an unknown group",
      (plan) => (plan.gate.thresholds = [{ type: "snv", metric: "agreement", min: 1, group: "b" }]),
      "gate_cannot_pass",
    ],
  ])("reports %s, once", (_, edit, code) => {
    expect(problemsIn(edit).map(({ code }) => code)).toEqual([code]);
  });
});
