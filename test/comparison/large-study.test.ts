import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MAX_DOCUMENT_BYTES } from "../../src/core/limits.ts";
import { call } from "../support/commands.ts";
import { comparing, snvs } from "../support/compare.ts";
import { readJson, writeFiles } from "../support/files.ts";
import { every, genotyped } from "../support/studies.ts";

const count = (length, make) => Array.from({ length }, (_, at) => make(at));

test("seven samples, 180 strata and 12 callsets fit in scores, and in a baseline", { timeout: 600_000 }, async () => {
  const name = (at) => `GRCh38_HG002_GIABv4.2.1_complexandSVs_alldifficultregions_slop50_${at}`;
  const lines = count(7, (sample) => count(12, (id) => `S${sample},a/truth.vcf,a/regions.bed,c${id},${id}.vcf`)).flat();
  const { cwd } = comparing({
    "study/sheet.csv": ["sample,truth,regions,callset,query", ...lines].join("\n"),
    "strata/all.tsv": count(180, (at) => `${name(at)}\t${at}.bed\n`).join(""),
    ...Object.fromEntries(count(180, (at) => [`strata/${at}.bed`, `chr1\t0\t${at + 20}\n`])),
    ...Object.fromEntries(count(12, (id) => [`study/${id}.vcf`, genotyped([...every(10, 19 - id), 13])])),
  });
  const at = (path) => join(cwd, path);
  const files = { reference: at("ref.fa"), samples: at("study/sheet.csv"), strata: at("strata/all.tsv") };
  const { json } = await call("compare", { ...files, min: ["snv:recall=0.3"], out: at("out") });
  expect(json.verdict).toBe("PASS");
  expect(snvs(json, { sample: "all", callset: "c11", stratum: name(179) })).toMatchObject({ tp: 56, fn: 84, fp: 7 });
  const scores = at("out/evidence/scores.json");
  expect(statSync(scores).size).toBeGreaterThan(MAX_DOCUMENT_BYTES);

  const plan = readJson(at("out/plan.json"));
  plan.inputs.baseline = { path: "evidence/scores.json" };
  plan.gate = { baseline: "baseline", thresholds: [{ type: "snv", metric: "recall", max_drop: 0 }] };
  writeFiles(cwd, { "out/plan.json": plan });
  await call("pin", { file: at("out/plan.json") });
  expect((await call("execute", { plan: at("out/plan.json"), out: at("next") })).codes).toEqual([]);
  expect((await call("gate", { dir: at("next") })).json.verdict).toBe("PASS");
});
