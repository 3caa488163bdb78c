import { existsSync, mkdirSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { draftOf } from "../../src/commands/comparison/draft-flags.ts";
import { NO_TOOLS, pinDraft } from "../../src/comparison/draft/pin-draft.ts";
import { execute } from "../../src/comparison/execute.ts";
import { benchlock } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import { COMPARED, comparing, ONE_SAMPLE, snvs } from "../support/compare.ts";
import { readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { vcf } from "../support/plans.ts";
import { every, genotyped } from "../support/studies.ts";

const TWO = `compare ${ONE_SAMPLE} --query old=study/a/1.old.vcf --query study/a/1.new.vcf`;

/** The input of a call on the test's own thread, for `study/a/1.old.vcf`. */
function inputFor(files) {
  const { cwd } = comparing(files);
  const at = (path) => join(cwd, path);
  const [truth, query] = [[at("study/a/truth.vcf")], [`old=${at("study/a/1.old.vcf")}`]];
  return { at, input: { reference: at("ref.fa"), truth, regions: at("study/a/regions.bed"), query, out: at("out") } };
}

test("one call with no engine gives the verdict, the report, and a plan that runs again wherever it is moved", async () => {
  const { cwd } = comparing();
  const args = `${TWO} --min snv:recall=0.95 --min snv:precision=0.9 --out out`.split(" ");
  const { exitCode, json } = await benchlock(args, { cwd, env: { PATH: "", DOCKER_HOST: undefined } });
  expect([exitCode, json.verdict, json.genotypes_compared]).toEqual([0, "PASS", true]);
  expect(snvs(json, { callset: "old" })).toMatchObject({ tp: 19, fn: 1, fp: 1, fp_genotype: 1 });
  expect(snvs(json, { callset: "1.new" })).toMatchObject({ tp: 20, fn: 0, fp: 0 });
  expect(readdirSync(join(cwd, "out")).sort()).toEqual(["evidence", "plan.json", "report"]);
  expect(readJson(cwd, "out/report/verdict.json").verdict).toBe("PASS");
  const moved = join(tempFolder(), "moved");
  renameSync(cwd, moved);
  expect((await call("gate", { dir: join(moved, "out/evidence") })).json.rows).toEqual(json.rows);
  const again = await call("execute", { plan: join(moved, "out/plan.json"), out: join(moved, "again") });
  expect(again.json).toMatchObject({ plan_digest: json.plan_digest, rows: json.rows });
});

test("a missed threshold exits with 1, keeps the report, and names variants only of public data", async () => {
  const { cwd, run } = comparing();
  const { exitCode, json } = await run(`${TWO} --min snv:recall=0.99 --out out`);
  expect([exitCode, json.verdict]).toEqual([1, "FAIL"]);
  expect(readJson(cwd, "out/plan.json").data).toBeUndefined();
  expect(readText(cwd, "out/report/report.html") + JSON.stringify(json)).not.toContain("chr1:10");
  await run(`${TWO} --min snv:recall=0.99 --public --out open`);
  expect(readText(cwd, "open/report/report.html")).toContain("chr1:10");
});

test("without thresholds there are scores and a report, and no verdict", async () => {
  const { at, input } = inputFor();
  const { exitCode, json } = await call("compare", input);
  expect([exitCode, json.verdict, snvs(json).tp]).toEqual([0, null, 19]);
  expect(readdirSync(at("out/report")).sort()).toEqual(["report.html", "summary.md"]);
  expect(readText(at("out/report/summary.md"))).toMatch(/^.*no threshold to pass.*genotypes compared/);
});

describe("the matcher", () => {
  const [sites, typed] = [vcf(every(10, 20)), COMPARED["study/a/1.old.vcf"]];
  const longHeader = typed.replace("##source", `${"##note=a long header\n".repeat(60_000)}##source`);
  test.each([
    ["genotypes on both sides", typed, {}, "haplotype", 19],
    ["a gzip file", gzipSync(typed), {}, "haplotype", 19],
    ["a header of over a mebibyte", longHeader, {}, "haplotype", 19],
    ["a sample and no record", genotyped([]), {}, "haplotype", 0],
    ["no genotypes", sites, {}, "allele", 20],
    ["a sample with no GT", typed.replaceAll("\tGT\t", "\tXX\t"), {}, "allele", 20],
    ["any_alt", typed, { any_alt: true }, "allele", 20],
    ["a named matcher", typed, { match: "allele" }, "allele", 20],
    ["ignore_zygosity", typed, { ignore_zygosity: true }, "haplotype", 20],
    ["a filter that counts", typed.replace(/PASS(?!.*PASS)/s, "low"), { query_filters: ["*"] }, "haplotype", 19],
  ])("is the one that `score` takes for %s", async (_, calls, flags, matcher, tp) => {
    const { at, input } = inputFor({ "study/a/1.old.vcf": calls });
    const { json } = await call("compare", { ...input, ...flags });
    expect([json.evaluator, snvs(json).tp]).toEqual([`${matcher}-match`, tp]);
    const { out, ...files } = input;
    const scored = await call("score", { ...files, ...flags, query: [at("study/a/1.old.vcf")], callset: "old" });
    expect(json.rows).toEqual(scored.json.rows);
  });
});

describe("a mistake leaves nothing behind", () => {
  const twoSamples = COMPARED["study/a/1.old.vcf"].replace("\tS\n", "\tS\tN\n").replace(/(\d\/1)\n/g, "$1\t0/0\n");
  test.each([
    ["a missing file", {}, ({ at }) => ({ regions: at("gone.bed") }), ["file_missing"]],
    ["no regions", {}, () => ({ regions: undefined }), ["usage"]],
    ["a sheet beside a query", {}, ({ at }) => ({ samples: at("study/sheet.csv") }), ["usage", "usage", "usage"]],
    ["one name twice", {}, ({ input }) => ({ query: [...input.query, ...input.query] }), ["usage"]],
    [
      "three bad thresholds",
      {},
      () => ({ min: ["snv:recall=99", "snp:recall=0.9", "0.9"] }),
      ["usage", "usage", "usage"],
    ],
    ["the truth as calls", { "study/a/1.old.vcf": COMPARED["study/a/truth.vcf"] }, () => ({}), ["truth_alias"]],
    ["other contigs", { "study/a/regions.bed": "1\t0\t200\n" }, () => ({}), ["bed_unknown_contig"]],
    ["a broken VCF", { "study/a/1.old.vcf": "chr1\t10\n" }, () => ({}), ["vcf_header"]],
  ])("with %s", async (_, files, change, codes) => {
    const made = inputFor(files);
    const result = await call("compare", { ...made.input, ...change(made) });
    expect(result.codes).toEqual(codes);
    expect(result.problems.map(({ file }) => file)).not.toContain(made.at("out/plan.json"));
    expect(existsSync(made.at("out"))).toBe(false);
  });

  test("in a folder that was there, so the corrected call can use it", async () => {
    const { at, input } = inputFor({ "study/a/1.old.vcf": twoSamples });
    mkdirSync(at("out"));
    expect((await call("compare", input)).exitCode).toBe(2);
    expect(readdirSync(at("out"))).toEqual([]);
    expect(snvs((await call("compare", { ...input, sample: "S" })).json).tp).toBe(19);
    expect((await call("compare", input)).codes).toEqual(["output_not_empty"]);
    expect(existsSync(at("out/report/report.html"))).toBe(true);
  });
});

test("a plan behind a link finds its files under either name", async () => {
  const { at, input } = inputFor();
  const far = tempFolder();
  symlinkSync(far, at("link"));
  await call("compare", { ...input, out: at("link/out") });
  for (const file of [at("link/out/plan.json"), join(far, "out/plan.json")])
    expect((await call("pin", { file, check: true })).ok).toBe(true);
});

test.each([
  [true, ["protected_file_changed"]],
  [false, []],
])("a file that is hashed only once may not change afterwards (changed: %s)", async (changed, codes) => {
  const { at, input } = inputFor();
  const { draft } = await draftOf({ ...input, stratum: {} });
  const { plan, pinned } = await pinDraft(testHost(), draft, at("plan.json"));
  if (changed) writeFiles(at("."), { "study/a/1.old.vcf": genotyped(every(10, 20)) });
  const { problems } = await execute(testHost(), plan, { ...NO_TOOLS, out: at("out"), justRead: pinned });
  expect(problems.map(({ code }) => code)).toEqual(codes);
});

test("a sheet and a table give rows for each sample and stratum, and one bad sample fails a good pool", async () => {
  const { run } = comparing();
  const line = "compare --reference ref.fa --samples study/sheet.csv --strata strata/all.tsv --min snv:recall=0.9";
  const { exitCode, json } = await run(`${line} --out out`);
  expect(exitCode).toBe(1);
  expect(json.checks.filter(({ passed }) => !passed)).toMatchObject([{ sample: "B", callset: "old" }]);
  expect(snvs(json, { sample: "all", callset: "old" })).toMatchObject({ tp: 40, fn: 4 });
  expect(snvs(json, { sample: "A1", callset: "old", stratum: "early" })).toMatchObject({ tp: 8, fn: 1 });
  expect(json.agreement).toContainEqual(expect.objectContaining({ group: "a", callset: "new" }));
});

describe("init", () => {
  test("writes the same plan and its workflow", async () => {
    const { cwd, run } = comparing();
    const flags = "--reference ref.fa --samples study/sheet.csv --strata strata/all.tsv --min all:f1=0.5";
    const { json } = await run(`init ${flags}`);
    expect(json.files).toEqual(["benchlock/plan.json", ".github/workflows/benchlock.yml"]);
    await run(`compare ${flags} --out out`);
    expect(readText(cwd, "benchlock/plan.json")).toBe(readText(cwd, "out/plan.json"));
  });

  test.each([ONE_SAMPLE, "--truth study/a/truth.vcf"])("writes nothing for %s", async (flags) => {
    const { cwd, run } = comparing();
    expect((await run(`init ${flags}`)).exitCode).toBe(2);
    expect(readdirSync(cwd).sort()).toEqual(["ref.fa", "strata", "study"]);
  });
});
