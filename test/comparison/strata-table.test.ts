import { rmSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { basisOf } from "../../src/comparison/evaluation/policy.ts";
import { planChanges } from "../../src/gate/review/plan-changes.ts";
import { call } from "../support/commands.ts";
import { readJson, writeFiles } from "../support/files.ts";
import { mustCall, newKey } from "../support/lockbox.ts";
import { precomputed, project, vcf } from "../support/plans.ts";
import { every } from "../support/studies.ts";

const LONG = `lowcmp_${"Human_Full_Genome_TRDB_".repeat(5)}v4.2.1`;
const TABLE = `${LONG}\tlow/regions.bed.gz\nlate\tother/regions.bed.gz\n`;
const STRATA = {
  "strata/all.tsv": TABLE,
  "strata/low/regions.bed.gz": gzipSync("chr1\t55\t65\nchrUn_decoy\t0\t9\nchr1_alt\t0\t9\n"),
  "strata/other/regions.bed.gz": gzipSync("chr1\t70\t130\n"),
};

function tabled(plan) {
  plan.inputs.strata = { path: "strata/all.tsv" };
  plan.comparators = [precomputed("calls", "reads")];
  plan.evaluation = { builtin: "allele-match", strata_table: "strata" };
}

const pin = ({ plan }, more) => call("pin", { file: plan, isolation: "none", ...more });
const execute = ({ plan, out }) => call("execute", { plan, out, isolation: "none" });
const counts = ({ rows }, name) => rows.find(({ type, stratum }) => type === "snv" && stratum === name);

async function pinned(files = {}, edit = () => {}) {
  const run = project((plan) => [tabled(plan), edit(plan)], { ...STRATA, ...files });
  expect((await pin(run)).codes).toEqual([]);
  return run;
}

function rewrite({ cwd, plan }, edit) {
  const value = readJson(plan);
  edit(value);
  writeFiles(cwd, { "plan.json": value });
}

test("each line is a stratification, whose contigs outside the reference are counted and passed over", async () => {
  const { json } = await execute(await pinned());
  expect(counts(json, LONG)).toMatchObject({ tp: 1, fn: 0 });
  expect(counts(json, "late")).toMatchObject({ tp: 1, fn: 1 });
  expect(json.warnings).toMatchObject([
    { code: "stratum_contigs_unknown", message: expect.stringContaining("2 contigs") },
  ]);
});

test("a stratification with no contig of the reference is refused", async () => {
  const run = await pinned({ "strata/other/regions.bed.gz": gzipSync("1\t70\t130\n") });
  expect((await execute(run)).codes).toEqual(["bed_unknown_contig"]);
});

test("a table as a spreadsheet saves it gives the same BEDs", async () => {
  const beds = async (text) => readJson((await pinned({ "strata/all.tsv": text })).plan).inputs.strata.beds;
  const saved = `\ufeff# name\tfile\r\n${TABLE.replace("late", '"late" ').replaceAll("\n", "\t\r\n\t\r\n")}`;
  const clean = await beds(TABLE);
  for (const text of [saved, TABLE.replaceAll("\t", ";"), TABLE.replaceAll("\n", "\ta note, of no use\n")])
    expect(await beds(text)).toEqual(clean);
});

test("every mistake in a table is reported by its line", async () => {
  const lines = [
    "all\tlow/regions.bed.gz",
    "a b.bed",
    "gone\tgone.bed",
    "late\tlow/regions.bed.gz",
    "url\ts3://b/c.bed",
  ];
  const { json } = await pin(project(tabled, { ...STRATA, "strata/all.tsv": TABLE + lines.join("\n") }));
  expect(json.problems.map(({ code, line }) => [code, line])).toEqual(
    [3, 4, 5, 6, 7].map((it) => ["table_invalid", it]),
  );
});

describe("the pins", () => {
  test("hold each BED, and an update changes the scores' basis and needs a maintainer", async () => {
    const run = await pinned();
    const before = readJson(run.plan);
    writeFiles(run.cwd, { "strata/other/regions.bed.gz": gzipSync("chr1\t70\t90\n") });
    expect((await execute(run)).codes).toEqual(["hash_mismatch"]);
    expect((await pin(run)).codes).toEqual(["hash_mismatch"]);
    await pin(run, { update: true });
    expect(basisOf(readJson(run.plan)).method).not.toBe(basisOf(before).method);
    expect(planChanges(before, readJson(run.plan))).toMatchObject([{ input: "strata" }]);
  });

  test("may not leave a line of the table out", async () => {
    const run = await pinned();
    rewrite(run, (plan) => delete plan.inputs.strata.beds.late);
    expect((await execute(run)).codes).toEqual(["strata_mismatch"]);
    rewrite(run, (plan) => delete plan.inputs.strata.beds);
    expect((await call("validate", { plan: [run.plan] })).codes).toEqual(["missing_field"]);
  });

  test.each([
    ["strata/all.tsv", "truth_alias"],
    ["strata/low/regions.bed.gz", "truth_alias"],
    ["data/callable.bed", undefined],
  ])("decide whether a callset may be %s", async (path, code) => {
    const run = project((plan) => [tabled(plan), Object.assign(plan.inputs, { reads: { path } })], STRATA);
    expect((await pin(run)).codes[0]).toBe(code);
  });
});

test("a lockbox seals each listed BED, scores with them, and refuses two that are swapped", async () => {
  const run = await pinned({ "data/truth.vcf": vcf(every(10, 20), "truth") });
  const { identity, recipient } = await newKey();
  const at = (path) => join(run.cwd, path);
  const common = { plan: run.plan, ledger: at("ledger.jsonl") };
  const { move_away } = await mustCall("seal", { ...common, recipient: [recipient], max_openings: 2, min_stratum: 2 });
  expect(move_away).toEqual(expect.arrayContaining(Object.keys(STRATA).map(at)));
  for (const path of move_away) rmSync(path);
  writeFiles(run.cwd, { key: identity });
  const evaluate = async (name) => {
    await mustCall("freeze", { plan: run.plan, out: at(`${name}-frozen`) });
    return call("evaluate", { ...common, frozen: [at(`${name}-frozen`)], identity: at("key"), out: at(name) });
  };
  expect((await evaluate("sound")).codes).toEqual([]);
  expect(counts(readJson(at("sound/scores.json")), "late")).toMatchObject({ tp: 1, fn: 6 });
  rewrite(run, ({ inputs: { strata } }) =>
    Object.assign(strata.beds, { late: strata.beds[LONG], [LONG]: strata.beds.late }),
  );
  expect((await evaluate("swapped")).codes).toEqual(["seal_broken"]);
});
