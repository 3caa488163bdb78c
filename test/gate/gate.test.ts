import { appendFileSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { dryRun } from "../../src/comparison/dry-run.ts";
import { EXAMPLE_PLAN, exampleFiles } from "../../src/comparison/example/files.ts";
import { execute } from "../../src/comparison/execute.ts";
import { readPlan } from "../../src/comparison/plan/read.ts";
import { bgzip } from "../support/bgzf.ts";
import { succeed } from "../support/cli.ts";
import { readJson, readText, tempFolder } from "../support/files.ts";
import { gate, RECALL, ran, runWith, scored, withhold } from "../support/gate.ts";
import { codesFrom } from "../support/host.ts";
import { caller, draftPlan, precomputed, script, vcf } from "../support/plans.ts";

const restricted = (plan) => {
  plan.data = undefined;
};
const noDrop = (plan) => {
  plan.gate.thresholds = [{ ...RECALL, max_drop: 0 }];
};
const mustDetect = (plan) => {
  plan.inputs.hotspots = { path: "hotspots.vcf" };
  plan.gate.must_detect = "hotspots";
};

describe("the gate", () => {
  it("passes a run that meets its thresholds, and leaves its evidence as it was", async () => {
    const run = await ran([60, 80]);
    const out = join(run.cwd, "reports");
    expect(await gate(run, { out })).toMatchObject({ exitCode: 0, output: { verdict: "PASS" } });
    expect(readdirSync(out)).toEqual(["junit.xml", "report.html", "summary.md", "verdict.json"]);
    expect(readJson(out, "verdict.json").manifest_digest).toBe((await succeed(["verify", run.out])).manifest_digest);
    expect(run.manifest().scientific_pass_fail).toBe("NOT_COMPUTED");
  });

  it("fails one that does not, and names what it missed", async () => {
    const run = await ran([60]);
    expect(await gate(run, { out: join(run.cwd, "reports") })).toMatchObject({
      exitCode: 1,
      codes: ["gate_below_minimum"],
    });
    expect(readText(run.cwd, "reports", "summary.md")).toContain("chr1:120 C\\>A");
    expect(readText(run.cwd, "reports", "junit.xml")).toContain('failures="1"');
  });

  it("gives no verdict on evidence that does not verify, or that has no scores", async () => {
    const [run, dry] = [await ran([60, 80]), scored([60, 80])];
    expect((await gate(run, { expect: `sha256:${"0".repeat(64)}` })).codes).toEqual(["manifest_unexpected"]);
    appendFileSync(join(run.out, "scores.json"), " ");
    expect(await gate(run, { out: join(run.cwd, "reports") })).toMatchObject({
      exitCode: 1,
      codes: ["evidence_changed"],
    });
    expect(existsSync(join(run.cwd, "reports"))).toBe(false);
    await runWith(dryRun, dry);
    expect((await gate(dry)).codes).toEqual(["scores_missing"]);
  });

  it("writes no report into the evidence", async () => {
    const run = await ran([60, 80]);
    expect((await gate(run, { out: join(run.out, "reports") })).codes).toEqual(["usage"]);
  });

  it("names the variants lost and gained since a baseline run", async () => {
    const [before, run] = [await ran([60, 80]), await ran([120], noDrop)];
    const result = await gate(run, { baseline: before.out });
    expect(result.codes).toEqual(["gate_dropped"]);
    expect(result.output.changes).toMatchObject([
      { lost: { alleles: ["chr1:60 C>A", "chr1:80 T>A"] }, gained: { alleles: ["chr1:120 C>A"] } },
    ]);
    expect((await gate(run, { baseline: run.out })).codes).toEqual([]);
    expect((await gate(run)).codes).toEqual(["gate_baseline_missing"]);
  });

  it("holds a run to its pinned baseline, whatever other baseline is given", async () => {
    const files = { "baseline.json": readText((await ran([60, 80])).out, "scores.json") };
    const pinned = (plan) => {
      noDrop(plan);
      plan.inputs.base = { path: "baseline.json" };
      plan.gate.baseline = "base";
    };
    const [same, worse] = [await ran([80, 120], pinned, files), await ran([80], pinned, files)];
    expect((await gate(same)).codes).toEqual([]);
    expect((await gate(worse, { baseline: worse.out })).codes).toEqual(["gate_dropped"]);
    expect((await gate(await ran([80]), { policy: same.plan, ignore_own_gate: true })).codes).toEqual(["gate_dropped"]);
  });

  it("does not publish a baseline that is not a score file", async () => {
    const run = scored([60], (plan) => Object.assign(plan.gate, { baseline: "truth" }));
    expect((await runWith(execute, run)).problems.map(({ code }) => code)).toEqual(["json_syntax"]);
    expect(existsSync(join(run.out, "baseline.scores.json"))).toBe(false);
  });

  it("judges by another plan's policy, which a lowered threshold or a trimmed truth does not escape", async () => {
    const policy = scored([60, 80]).plan;
    const lowered = await ran([60], (plan) => Object.assign(plan.gate.thresholds[0], { min: 0.1 }));
    const trimmed = await ran([60], undefined, { "data/truth.vcf": vcf([60], "trimmed") });
    expect([(await gate(lowered)).codes, (await gate(trimmed)).codes]).toEqual([[], []]);
    expect((await gate(lowered, { policy })).codes).toEqual(["gate_plan_differs", "gate_below_minimum"]);
    expect((await gate(trimmed, { policy })).codes).toEqual(["gate_policy_differs"]);
    expect((await gate(trimmed, { baseline: lowered.out })).codes).toEqual(["gate_baseline_differs"]);
  });

  it("fails a run whose plan has other reads or comparators than the policy, and names each change once", async () => {
    const called = (plan) => Object.assign(plan, { comparators: [caller()] });
    const recallOf = (plan) => Object.assign(plan.gate.thresholds[0], { min: 0 });
    const base = (plan) => [called(plan), recallOf(plan), mustDetect(plan)];
    const files = { "hotspots.vcf": vcf([60], "hotspots") };
    const policy = scored([60], base, files).plan;
    const causes = async (...args) => (await gate(await ran(...args), { policy })).problems.map((it) => it.message);
    const handedIn = (id) => (plan) => {
      base(plan);
      plan.inputs.calls = { path: "calls.vcf" };
      plan.comparators = [precomputed(id, "calls")];
    };
    const withCalls = { ...files, "calls.vcf": vcf([60, 80, 120], "calls") };
    expect(await causes([60], base, files)).toEqual([]);
    expect(await causes([60, 80], base, files)).toEqual([expect.stringContaining('changes the input "reads"')]);
    expect(await causes([60], handedIn(caller().id), withCalls)).toEqual([
      expect.stringContaining("newly precomputed"),
    ]);
    expect(await causes([60], handedIn("other"), withCalls)).toContainEqual(expect.stringContaining("drops the"));
    expect(await causes([60], base, { "hotspots.vcf": vcf([60], "other") })).toEqual([
      expect.stringContaining("must-detect list"),
    ]);
  });

  it("wants every must-detect variant, inside the regions or not", async () => {
    const files = { "hotspots.vcf": vcf([10, 80]) };
    expect((await gate(await ran([10, 60, 80], mustDetect, files))).codes).toEqual([]);
    const missing = await gate(await ran([60, 80], mustDetect, files));
    expect([missing.codes, missing.output.changes[0].not_detected.alleles]).toEqual([
      ["gate_not_detected"],
      ["chr1:10 G>A"],
    ]);
  });
});

describe("data that is not public", () => {
  const files = { "hotspots.vcf": vcf([120], "hotspots") };
  const both = (plan) => [restricted(plan), mustDetect(plan)];

  it("has no allele in open evidence, in the gate's output or in its reports", async () => {
    const [before, run] = [await ran([60, 80, 120]), await ran([60], both, files)];
    const open = run.manifest().files.filter(({ disclosure }) => disclosure === "open");
    expect(open.map(({ path }) => path)).toEqual(["plan.json", "scores.json"]);
    const out = join(run.cwd, "reports");
    const result = await gate(run, { baseline: before.out, out });
    expect(result.output.changes[0].lost.count).toBe(2);
    expect([JSON.stringify(result), ...readdirSync(out).map((name) => readText(out, name))].join()).not.toContain(
      "chr1",
    );
  });

  it("has its variants named on request, but never in CI", async () => {
    const run = await ran([60], restricted);
    expect(JSON.stringify(await gate(run, { name_variants: true }))).toContain("chr1:120");
    expect((await gate(run, { name_variants: true }, { ci: true })).codes).toEqual(["usage"]);
  });

  it("gets the same verdict from partial evidence", async () => {
    const run = await ran([60, 80], both, files);
    withhold(run);
    expect(await gate(run)).toMatchObject({ codes: ["gate_not_detected"], output: { whole: false } });
  });
});

describe("a third-party evaluator", () => {
  const declared = (scores) => (plan) => {
    plan.evaluation = { ...draftPlan().evaluation, declared_evaluator: "som.py", scores };
  };
  const files = {
    "tools/evaluator": script('printf ",type,tp,fp,fn\\n0,SNVs,7,1,3\\n" > "$4.txt"'),
    "data/truth.vcf": vcf([10, 60], "truth"),
  };

  it("is gated on the output and format that the plan declares", async () => {
    const { output } = await gate(await ran([60], declared({ format: "som.py", output: "count" }), files));
    expect(output).toMatchObject({
      verdict: "PASS",
      rows: [{ callset: "mine", recall: 0.7 }],
      left_out: { confident_bases: 50, truth_variants: 1 },
    });
  });

  it("is never read by its label", async () => {
    expect((await gate(await ran([60], declared(), files))).codes).toEqual(["scores_missing"]);
  });

  it("fails the run when its output is in another format", async () => {
    const { problems } = await runWith(execute, scored([60], declared({ format: "hap.py", output: "count" }), files));
    expect(problems.map(({ code }) => code)).toEqual(["evaluator_output_invalid"]);
  });

  it.each([
    ["the built-in one", undefined, (text) => text],
    ["a tool", declared(), bgzip],
  ])("or not, dry-run stops at a respelt contig: %s", async (_, edit, pack) => {
    const dry = (truth) => runWith(dryRun, scored([60], edit, { "data/truth.vcf": pack(truth) }));
    expect((await dry(vcf([80]))).problems).toEqual([]);
    expect((await dry(vcf([80]).replaceAll("chr1", "1"))).problems).toMatchObject([
      { code: "contig_not_in_reference", message: expect.stringMatching(/"1".*"chr1"/) },
    ]);
  });
});

describe("a run with the built-in evaluator", () => {
  it("reports the faults of every callset, and records no text that a caller chose", async () => {
    const second = (plan) => {
      plan.inputs.more = { path: "more.vcf" };
      plan.comparators.push(precomputed("other", "more"));
    };
    const files = {
      "data/reads.txt": vcf([60]).replace("\nchr1", "\nsecret"),
      "more.vcf": vcf([60]).replace("\t60", "\t61"),
    };
    const run = scored([], second, files);
    const { problems } = await runWith(execute, run);
    expect(problems.map(({ code }) => code)).toEqual(["contig_not_in_reference", "ref_mismatch"]);
    expect(JSON.stringify(run.manifest().problems)).not.toMatch(/secret|61/);
  });

  it("starts no caller when the truth cannot be scored", async () => {
    const run = scored([60], (plan) => Object.assign(plan, { comparators: [caller()] }), {
      "data/truth.vcf": vcf([60]).replace("\t60", "\t61"),
    });
    expect((await runWith(execute, run)).problems).toMatchObject([{ code: "ref_mismatch" }]);
    expect(run.manifest().callsets).toEqual([]);
  });
});

describe("a plan's gate", () => {
  const called = (plan) => Object.assign(plan, { comparators: [caller()] });

  it.each([
    ["a percentage", (plan) => Object.assign(plan.gate.thresholds[0], { min: 99 }), "invalid_value"],
    ["a threshold with no limit", (plan) => Object.assign(plan.gate, { thresholds: [RECALL] }), "invalid_value"],
    ["an unknown input", (plan) => Object.assign(plan.gate, { must_detect: "nope" }), "plan_input_unknown"],
    ["a misspelt option", (plan) => Object.assign(plan.evaluation, { af_feild: "INFO/AF" }), "unknown_field"],
    ["an empty evaluation", (plan) => Object.assign(plan, { evaluation: {} }), "missing_field"],
    ["a gate that is a list", (plan) => Object.assign(plan, { gate: [] }), "invalid_value"],
    [
      "a caller given the must-detect list",
      (plan) => Object.assign(called(plan).gate, { must_detect: "reads" }),
      "truth_exposed",
    ],
    [
      "a caller given a stratification",
      (plan) => Object.assign(called(plan).evaluation, { strata: { hard: "reads" } }),
      "truth_exposed",
    ],
    [
      "must-detect with a third-party evaluator",
      (plan) =>
        Object.assign(plan, { evaluation: draftPlan().evaluation, gate: { thresholds: [], must_detect: "truth" } }),
      "gate_form",
    ],
  ])("is refused for %s", async (_, edit, code) => {
    expect(await codesFrom(() => readPlan(scored([60], edit).plan))).toEqual([code]);
  });

  it.each([{ callset: "other" }, { stratum: "size:1-4" }, { stratum: "size:1-5" }])(
    "is warned of when it cannot pass: %j",
    (change) => {
      expect(readPlan(scored([60]).plan).warnings).toEqual([]);
      expect(
        readPlan(scored([60], (plan) => Object.assign(plan.gate.thresholds[0], change)).plan).warnings,
      ).toMatchObject([{ code: "gate_cannot_pass" }]);
    },
  );
});

describe("the example", () => {
  it("pins, runs and passes its gate with no program but Node", async () => {
    const options = { cwd: tempFolder(exampleFiles()), env: { PATH: "" } };
    await succeed(["pin", EXAMPLE_PLAN], options);
    const { rows } = await succeed(["execute", EXAMPLE_PLAN, "--out", "out"], options);
    expect(await succeed(["gate", "out"], options)).toMatchObject({ verdict: "PASS", rows });
    expect(
      rows.filter(({ tp }) => tp === 0).every(({ type, stratum }) => type === "snv" && stratum === "repeats"),
    ).toBe(true);
  });
});
