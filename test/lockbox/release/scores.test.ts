import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { call } from "../../support/commands.ts";
import { readJson, readText, tempFolder, writeFiles } from "../../support/files.ts";
import { lockbox, mustCall, newKey } from "../../support/lockbox.ts";
import { project, script, vcf } from "../../support/plans.ts";

/** Twenty sites in the effective regions, and one that only the confident regions hold. */
const SITES = Array.from({ length: 20 }, (_, index) => 60 + 5 * index);
const CALLS = [...SITES.slice(2), 190];
const recall = (min, more) => ({ type: "snv", metric: "recall", min, ...more });

const STRATA = { half: "chr1\t0\t107\n", hotspot: "chr1\t154\t155\n", nearly: "chr1\t0\t152\n" };

function builtin(thresholds = [recall(0.9)], files = {}) {
  return {
    edit(plan) {
      for (const name of Object.keys(STRATA)) plan.inputs[name] = { path: `data/${name}.bed` };
      plan.inputs.required = { path: "data/required.vcf" };
      plan.evaluation = {
        builtin: "allele-match",
        strata: Object.fromEntries(Object.keys(STRATA).map((name) => [name, name])),
      };
      plan.gate = { thresholds, must_detect: "required" };
    },
    files: {
      ...Object.fromEntries(Object.entries(STRATA).map(([name, text]) => [`data/${name}.bed`, text])),
      "data/truth.vcf": vcf([10, ...SITES], "truth"),
      "data/required.vcf": vcf([100], "required"),
      "data/reads.txt": vcf(CALLS),
      ...files,
    },
  };
}

const run = async (box, input) => box.evaluate([await box.freeze()], input);

async function repinned(box, files) {
  writeFiles(box.cwd, files);
  await mustCall("pin", { file: box.plan, update: true, isolation: "none" });
  return box;
}

describe("a lockbox's scores", () => {
  it("are those of a plain execute, less whatever points to a few sites", async () => {
    const { edit, files } = builtin();
    const plain = project(edit, files);
    const { rows } = await mustCall("execute", { plan: plain.plan, out: plain.out, isolation: "none" });
    const box = await lockbox({ edit, files });
    const { json, out } = await run(box);
    expect(json).toMatchObject({ ok: true, gate: { verdict: "PASS" } });
    expect(json.rows).toEqual(
      rows.filter((row) => row.stratum === "all" || (row.stratum === "half" && row.type !== "indel")),
    );
    expect(json.rows[0]).toMatchObject({ type: "snv", tp: 18, fn: 2, fp: 1 });
    expect([plain.out, out].map((dir) => readJson(dir, "scores.json").left_out.truth_variants)).toEqual([1, null]);
    expect(readText(box.ledger)).not.toMatch(/hotspot|nearly|outside_regions/);
    expect(Object.keys(readJson(box.plan).inputs).filter((id) => !readJson(box.plan).inputs[id].sealed)).toEqual([
      "reference",
      "callable",
      "reads",
    ]);
  });

  it.each([
    ["a recall below its minimum", builtin([recall(0.91)]), "gate_below_minimum"],
    ["a threshold on a suppressed stratum", builtin([recall(0, { stratum: "hotspot" })]), "gate_row_missing"],
    ["a missed must-detect variant", builtin(undefined, { "data/required.vcf": vcf([65]) }), "gate_not_detected"],
  ])("fail the gate on %s, with evidence that verifies and no site named", async (_, options, code) => {
    const box = await lockbox({ ...options, edit: (plan) => options.edit(Object.assign(plan, { data: "public" })) });
    const result = await run(box);
    expect([result.exitCode, result.codes]).toEqual([1, [code]]);
    expect(JSON.stringify(result)).not.toContain("chr1");
    expect((await call("verify", { dir: result.out })).ok).toBe(true);
    expect((await call("gate", { dir: result.out, name_variants: true })).codes).toEqual([code]);
  });

  it.each([
    ["one variant outside them", [60], ["a", "b"]],
    ["five outside them", [60, 61, 62, 63, 64], ["a", "b", "both"]],
  ])(
    "leave out one of three overlapping regions only if they would single out a few: %s",
    async (_, outside, shown) => {
      // The variants outside are all - a - b + both, which no pair and no disjoint group shows.
      const beds = { a: "chr1\t70\t130\n", b: "chr1\t100\t160\n", both: "chr1\t100\t130\n" };
      const inside = Array.from({ length: 18 }, (_, index) => 75 + 5 * index);
      const box = await lockbox({
        edit(plan) {
          for (const name of Object.keys(beds)) plan.inputs[name] = { path: name };
          plan.evaluation = { builtin: "allele-match", strata: { a: "a", b: "b", both: "both" } };
        },
        files: { ...beds, "data/truth.vcf": vcf([...outside, ...inside], "truth") },
      });
      const { rows } = (await run(box)).json;
      expect([...new Set(rows.map(({ stratum }) => stratum))]).toEqual(["all", ...shown]);
    },
  );

  it("are reused for the same alleles in any order and quality, and are gated anew", async () => {
    const box = await lockbox(builtin());
    const first = await run(box);
    box.change((plan) => Object.assign(plan.gate, { thresholds: [recall(0.95)] }));
    const second = await run(
      await repinned(box, { "data/reads.txt": vcf(CALLS.toReversed()).replaceAll("\t.\tPASS", "\t9\tPASS") }),
    );
    expect([second.json.ledger.reused, second.codes]).toEqual([true, ["gate_below_minimum"]]);
    expect(readText(second.out, "scores.json")).toBe(readText(first.out, "scores.json"));

    for (const [index, calls] of [
      vcf(CALLS).replace("PASS", "low"),
      `${vcf(CALLS)}chr1\t1\t.\tA\tAT\t.\t.\t.\n`,
    ].entries())
      expect((await run(await repinned(box, { "data/reads.txt": calls }))).json.ledger).toMatchObject({
        reused: false,
        openings: index + 2,
      });
  });

  it("pass the gate of the plan that init writes", async () => {
    const cwd = tempFolder();
    const { plan } = await mustCall("init", { dir: cwd });
    const [{ identity, recipient }, ledger, frozen] = [await newKey(), join(cwd, "ledger"), join(cwd, "frozen")];
    for (const path of (await mustCall("seal", { plan, recipient: [recipient], ledger, max_openings: 1 })).move_away)
      rmSync(path);
    await mustCall("freeze", { plan, out: frozen });
    const { gate } = await mustCall("evaluate", { plan, frozen: [frozen], identity, ledger, out: join(cwd, "out") });
    expect(gate.verdict).toBe("PASS");
  });

  it("are held against a baseline, given or pinned", async () => {
    const box = await lockbox(builtin());
    const first = await run(box);
    box.change((plan) => Object.assign(plan.gate, { thresholds: [recall(undefined, { max_drop: 0.01 })] }));
    await repinned(box, { "data/reads.txt": vcf(CALLS.slice(1)) });
    expect((await run(box, { baseline: first.out })).codes).toEqual(["gate_dropped"]);
    box.change((plan) => {
      plan.inputs.before = { path: "before.json" };
      plan.gate.baseline = "before";
    });
    expect((await run(await repinned(box, { "before.json": readText(first.out, "scores.json") }))).codes).toEqual([
      "gate_dropped",
    ]);
  });

  it("carry no stratum name that a third-party evaluator made up", async () => {
    const line = (subset) => `SNP,${subset},PASS,40,10,40,0,0`;
    const table = [
      "Type,Subset,Filter,TRUTH.TP,TRUTH.FN,QUERY.TOTAL,QUERY.FP,QUERY.UNK",
      ...["*", "exons", "chr1-60-G"].map(line),
    ];
    const box = await lockbox({
      edit(plan) {
        plan.evaluation.scores = { format: "hap.py", output: "count" };
        plan.gate = { thresholds: [recall(0.8, { stratum: "exons" })] };
      },
      files: { "tools/evaluator": script(`echo '${table.join("\n")}' > "$4.txt"`) },
    });
    const { json } = await run(box);
    expect([json.ok, [...new Set(json.rows.map(({ stratum }) => stratum))]]).toEqual([true, ["all", "exons"]]);
  });

  it.each([
    ["is not a VCF", "no header\n", "vcf_header"],
    ["spells its contigs another way", vcf(CALLS).replaceAll("chr1", "1"), "contig_not_in_reference"],
  ])("cost no opening when a callset %s, since freeze stops", async (_, calls, code) => {
    const box = await lockbox(builtin(undefined, { "data/reads.txt": calls }));
    const out = join(tempFolder(), "frozen");
    expect((await call("freeze", { plan: box.plan, out, isolation: "none" })).codes).toEqual([code]);
    expect([(await box.evaluate([out])).codes, box.openings()]).toEqual([["run_failed"], 0]);
  });
});
