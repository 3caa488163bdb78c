import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { call } from "../support/commands.ts";
import { COMPARED, snvs } from "../support/compare.ts";
import { example, shell } from "../support/docs.ts";
import { readJson, tempFolder } from "../support/files.ts";

const PAGE = "docs/compare.md";
const zipped = (path) => gzipSync(COMPARED[`study/${path}`]);

const folder = () =>
  tempFolder({
    "GRCh38.fa": COMPARED["ref.fa"],
    "truth.vcf.gz": zipped("a/truth.vcf"),
    "confident.bed": COMPARED["study/a/regions.bed"],
    "old.vcf.gz": zipped("a/1.old.vcf"),
    "new.vcf.gz": zipped("a/1.new.vcf"),
    "samples.csv": example(PAGE, "csv", "sample"),
    "truth/HG002.vcf.gz": zipped("a/truth.vcf"),
    "truth/HG002.bed": COMPARED["study/a/regions.bed"],
    "truth/HG005.vcf.gz": zipped("b/truth.vcf"),
    "truth/HG005.bed": COMPARED["study/b/regions.bed"],
    "calls/HG002-a.vcf.gz": zipped("a/1.new.vcf"),
    "calls/HG002-b.vcf.gz": zipped("a/2.old.vcf"),
    "calls/HG005.vcf.gz": zipped("b/new.vcf"),
    "strata/all.tsv": example(PAGE, "tsv", "segdups"),
    "strata/LowComplexity/homopolymers.bed.gz": gzipSync("chr1\t0\t50\n"),
    "strata/SegmentalDuplications/segdups.bed.gz": gzipSync("chr1\t200\t300\n"),
  });

test("two callsets are compared", async () => {
  const cwd = folder();
  await shell(example(PAGE, "sh", "--query old"), cwd);
  expect(snvs(readJson(cwd, "result/report/verdict.json"), { callset: "old" })).toMatchObject({ tp: 19, fn: 1 });
});

test("a study is compared in each stratification", async () => {
  const cwd = folder();
  await shell(example(PAGE, "sh", "--strata"), cwd);
  const verdict = readJson(cwd, "study/report/verdict.json");
  expect(snvs(verdict, { sample: "all" })).toMatchObject({ tp: 43, fn: 1 });
  expect(snvs(verdict, { sample: "HG005", stratum: "segdups" })).toMatchObject({ tp: 4, fn: 0 });
});

test("init writes a plan that passes", async () => {
  const cwd = folder();
  await shell(example(PAGE, "sh", "benchlock init"), cwd);
  await call("execute", { plan: `${cwd}/benchlock/plan.json`, out: `${cwd}/run` });
  expect((await call("gate", { dir: `${cwd}/run` })).json.verdict).toBe("PASS");
});
