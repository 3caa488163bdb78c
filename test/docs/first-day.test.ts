import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { commit } from "../support/act.ts";
import { runAction } from "../support/actions.ts";
import { example, shell } from "../support/docs.ts";
import { readJson, tempFolder, writeFiles } from "../support/files.ts";
import { RECALL, scored } from "../support/gate.ts";
import { NA12878 } from "../support/na12878.ts";
import { FILES, vcf } from "../support/plans.ts";
import { github } from "../support/pull-requests.ts";
import { describeWith } from "../support/tools.ts";

test("the README's first command gives a verdict and a report", async () => {
  const compare = (positions) => {
    const cwd = tempFolder({
      "GRCh38.fa": FILES["data/ref.fa"],
      "confident.bed": FILES["data/confident.bed"],
      "truth.vcf.gz": gzipSync(FILES["data/truth.vcf"]),
      "calls.vcf.gz": gzipSync(vcf(positions)),
    });
    return shell(example("README.md", "sh", "benchlock compare"), cwd).then(() => cwd);
  };
  expect(existsSync(join(await compare([60, 80, 120]), "result/report/report.html"))).toBe(true);
  await expect(compare([60, 80])).rejects.toMatchObject({ exitCode: 1 });
});

describeWith([...NA12878, "bwrap", "git"], "the tutorial", () => {
  const page = (language, text) => example("docs/tutorial.md", language, text);

  test("goes from a BAM to a pull request that fails for a worse caller", async () => {
    const cwd = writeFiles(tempFolder(), {
      "benchlock/plan.json": page("json", "freebayes"),
      ".gitignore": "/*\n!/benchlock\n",
    });
    await shell(page("sh", "mkdir") + page("sh", "benchlock pin"), cwd);
    expect(readJson(cwd, "report/verdict.json").rows[0]).toMatchObject({ type: "snv", tp: 14, fn: 0 });
    const base = await commit(cwd);

    const stricter = await shell(page("sh", "sed -i"), cwd).catch((error) => error);
    expect(stricter).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/lost.*q:\d+ [ACGT]>[ACGT]/s) });

    await commit(cwd);
    const step = parse(page("yaml", "benchlock/benchlock").replace(/\$\{\{.*\}\}/, '""')).jobs.gate.steps.at(-1);
    const { outputs, log } = await runAction("benchlock", step.with, { cwd, env: (await github()).pullRequest(base) });
    expect(outputs.verdict, log).toBe("FAIL");
    expect(log).toContain("SNV recall of freebayes");
  });

  test("runs a caller of two commands", async () => {
    const plan = { ...JSON.parse(page("json", "freebayes")), comparators: [JSON.parse(page("json", "mpileup"))] };
    const cwd = tempFolder({ "benchlock/plan.json": plan });
    await shell(page("sh", "mkdir") + page("sh", "benchlock pin"), cwd);
    expect(readJson(cwd, "report/verdict.json").rows[0]).toMatchObject({ callset: "bcftools", type: "snv", tp: 14 });
  });
});

describeWith(["git"], "the GitLab job", () => {
  test("passes a merge request, and fails one that is worse or loosens its own gate", async () => {
    const { script } = parse(example("docs/other-systems.md", "yaml", "CI_PIPELINE_SOURCE")).benchlock;
    const cwd = tempFolder();
    const propose = (...plan) => cpSync(scored(...plan).cwd, join(cwd, "benchlock"), { recursive: true });
    propose([60, 80]);
    const env = { CI: "true", CI_MERGE_REQUEST_DIFF_BASE_SHA: await commit(cwd) };
    const verdict = async () => {
      for (const folder of ["evidence", "report"]) rmSync(join(cwd, folder), { recursive: true, force: true });
      const { exitCode } = await shell(script.join("\n"), cwd, env).catch((error) => error);
      return [exitCode, readJson(cwd, "report/verdict.json").verdict];
    };
    expect(await verdict()).toEqual([0, "PASS"]);
    propose([60]);
    expect(await verdict()).toEqual([1, "FAIL"]);
    propose([60, 80], (plan) => Object.assign(plan.gate, { thresholds: [{ ...RECALL, min: 0.1 }] }));
    expect(await verdict()).toEqual([1, "FAIL"]);
  });
});

describe("another engine's callset", () => {
  test("is scored through a slot", async () => {
    const comparator = JSON.parse(example("docs/other-systems.md", "json", "slot"));
    const cwd = tempFolder({ "results/calls.vcf": vcf([60, 80]) });
    cpSync(scored([], (plan) => Object.assign(plan, { comparators: [comparator] })).cwd, join(cwd, "benchlock"), {
      recursive: true,
    });
    await shell(example("docs/other-systems.md", "sh", "--slot"), cwd);
    expect(readJson(cwd, "report/verdict.json")).toMatchObject({
      verdict: "PASS",
      callsets: [{ callset: "pipeline" }],
    });
  });
});
