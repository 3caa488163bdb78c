import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { commit } from "../support/act.ts";
import { runAction } from "../support/actions.ts";
import { VALID } from "../support/authoring.ts";
import { call } from "../support/commands.ts";
import { example, shell } from "../support/docs.ts";
import { IMAGES } from "../support/engines.ts";
import { ROOT, readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
import { lockbox, mustCall } from "../support/lockbox.ts";
import { FILES, precomputed, project, script, vcf } from "../support/plans.ts";
import { github } from "../support/pull-requests.ts";
import { STARTER_IMAGES } from "../support/runs.ts";
import { describeWith } from "../support/tools.ts";
import { fixtureSuite, wdlRepository } from "../support/wdl.ts";

/** Makes a plan score a callset that finds two of the truth's three variants. */
function scored(plan) {
  plan.comparators = [precomputed("candidate", "reads")];
  plan.evaluation = { builtin: "allele-match" };
  plan.gate = { thresholds: [{ type: "snv", metric: "recall", min: 0.6 }] };
}

const snvs = (rows, stratum = "all") => rows.find((row) => row.type === "snv" && row.stratum === stratum);
const run = (plan, out) => mustCall("execute", { plan, out, isolation: "none" });

describeWith(["bwrap", "git"], "docs/gate.md", () => {
  test("a run is gated against an earlier one", async () => {
    const { cwd, plan } = project(scored);
    await run(plan, join(cwd, "earlier-run"));
    await shell(example("docs/gate.md", "sh", "--baseline"), cwd);
    expect(readJson(cwd, "reports/verdict.json").verdict).toBe("PASS");
  });

  test("the base commit's plan judges a run whose own plan is looser", async () => {
    const { cwd, plan } = project(scored);
    await run(plan, join(cwd, "run"));
    const judge = async (min) => {
      const gate = { thresholds: [{ type: "snv", metric: "recall", min }] };
      writeFiles(cwd, { "benchlock/plan.json": { ...readJson(plan), gate } });
      return shell(example("docs/gate.md", "sh", "--policy"), cwd, { BASE_COMMIT: await commit(cwd) });
    };
    await judge(0.5);
    await expect(judge(0.9)).rejects.toMatchObject({ exitCode: 1 });
  });

  test("the thresholds fail a callset that misses a hotspot", async () => {
    const earlier = project(scored);
    await run(earlier.plan, earlier.out);
    const { plan, out } = project(
      (it) => {
        scored(it);
        Object.assign(it, JSON.parse(example("docs/gate.md", "json", "thresholds")));
        Object.assign(it.inputs, { hotspots: { path: "hotspots.vcf" }, release_scores: { path: "scores.json" } });
      },
      { "hotspots.vcf": vcf([120]), "scores.json": readText(earlier.out, "scores.json") },
    );
    await run(plan, out);
    const { json, codes } = await call("gate", { dir: out });
    expect(json.verdict).toBe("FAIL");
    expect(codes).toContain("gate_not_detected");
  });
});

describe("docs/scoring.md", () => {
  test("another evaluator's summary gives the scores", async () => {
    const summary = "Type,Filter,TRUTH.TOTAL,TRUTH.TP,TRUTH.FN,QUERY.TOTAL,QUERY.FP,QUERY.UNK\nSNP,PASS,3,2,1,2,0,0\n";
    const { plan, out } = project(
      (it) => {
        Object.assign(it.evaluation, JSON.parse(example("docs/scoring.md", "json", "hap.py")));
        it.evaluation.outputs = { summary: it.evaluation.outputs.count };
        it.gate = { thresholds: [{ type: "snv", metric: "recall", min: 0.6 }] };
      },
      { "tools/evaluator": script(`echo '${summary.trim()}' > "$4.txt"`) },
    );
    await run(plan, out);
    expect(snvs((await mustCall("gate", { dir: out })).rows)).toMatchObject({ tp: 2, fn: 1 });
  });

  test("two truth files are scored as one set", async () => {
    const calls = vcf([60, 80]).replace("INFO\n", "INFO\tFORMAT\tTUMOUR\n").replaceAll("PASS\t.", "PASS\t.\tGT\t0/1");
    const cwd = tempFolder({
      "snvs.vcf.gz": gzipSync(vcf([60, 80])),
      "indels.vcf.gz": gzipSync(`${vcf([])}chr1\t2\t.\tCG\tC\t.\tPASS\t.\n`),
      "calls.vcf.gz": gzipSync(calls),
      "confident.bed": FILES["data/confident.bed"],
      "GRCh38.fa": FILES["data/ref.fa"],
    });
    const { stdout } = await shell(`${example("docs/scoring.md", "sh", "score").trim()} --json`, cwd);
    expect(JSON.parse(stdout).rows).toContainEqual(
      expect.objectContaining({ type: "all", stratum: "all", tp: 2, fn: 1, fp: 0 }),
    );
  });

  test("the built-in evaluation filters the truth and adds a stratum", async () => {
    const { plan, out } = project(
      (it) => {
        scored(it);
        Object.assign(it, JSON.parse(example("docs/scoring.md", "json", "truth_filters")));
        it.inputs.homopolymer_bed = { path: "homopolymers.bed" };
      },
      {
        "homopolymers.bed": "chr1\t55\t65\n",
        "data/truth.vcf": vcf([60, 80, 120], "truth")
          .replace("PASS\t.", "HighConf\tTVAF=0.3")
          .replace("PASS\t.", "MedConf\tTVAF=0.1"),
      },
    );
    await run(plan, out);
    const { rows } = await mustCall("gate", { dir: out });
    expect(snvs(rows)).toMatchObject({ tp: 2, fn: 0 });
    expect(rows).toContainEqual(expect.objectContaining({ stratum: expect.stringContaining("homopolymers"), tp: 1 }));
  });
});

describeWith(["bwrap", "git", "age-keygen", "openssl", "cosign"], "docs/lockbox.md", () => {
  const page = (text) => example("docs/lockbox.md", "sh", text);

  test("two new keys seal a plan, and its ledger gets a branch", async () => {
    const [cwd, HOME, origin] = [tempFolder(), tempFolder(), tempFolder()];
    const source = project(scored);
    cpSync(join(source.cwd, "data"), join(cwd, "lockbox/data"), { recursive: true });
    cpSync(source.plan, join(cwd, "lockbox/hg002.json"));
    await shell(`git init -q --bare "${origin}"; git init -q; git remote add origin "${origin}"`, cwd);
    await shell(page("age-keygen -o") + page("benchlock seal"), cwd, { HOME });
    expect(readJson(cwd, "lockbox/hg002.json").lockbox.recipients).toHaveLength(2);
    const { stdout } = await shell("git show benchlock-ledger:ledger.jsonl", origin);
    expect(JSON.parse(stdout)).toMatchObject({ kind: "budget", max_openings: 20 });
  });

  test("two frozen parts are evaluated with no GitHub", async () => {
    const box = await lockbox({
      edit(it) {
        scored(it);
        it.inputs.other = { path: "other.vcf" };
        it.comparators = [precomputed("mutect2", "reads"), precomputed("strelka2", "other")];
      },
      files: { "other.vcf": vcf([60, 80, 120], "other") },
    });
    await shell(page("benchlock freeze"), box.cwd, { HOME: tempFolder({ "holder.key": box.identity }) });
    expect((await mustCall("gate", { dir: join(box.cwd, "result") })).rows).toContainEqual(
      expect.objectContaining({ callset: "strelka2", type: "snv", tp: 3 }),
    );
    expect(box.openings()).toBe(1);
  });

  test("signed evidence is checked with benchlock and without", async () => {
    const { stdout, stderr } = await shell(page("openssl genpkey") + page("cosign"), project(scored).cwd);
    expect(stderr).toContain("Verified OK");
    expect(stdout).toContain("scores.json: OK");
  });
});

describeWith(["miniwdl"], "WDL that is not run", () => {
  test("docs/wdl-tests.md checks and draws a file", async () => {
    const cwd = tempFolder({ "main.wdl": VALID });
    await shell(example("docs/wdl-tests.md", "sh", "wdl check"), cwd);
    expect(readText(cwd, "main.svg")).toMatch(/<svg.*count/s);
  });

  test("docs/bundles.md makes a bundle, and checks it and its inputs", async () => {
    const cwd = tempFolder({
      "workflows/align.wdl": VALID,
      "a.txt": "a\n",
      "inputs.json": { "count_lines.text": "a.txt" },
    });
    await shell(example("docs/bundles.md", "sh", "bundle init"), cwd);
    expect(readJson(cwd, "bundles/align/1.0.0/bundle.json")).toMatchObject({ id: "align", version: "1.0.0" });
    expect(existsSync(join(cwd, "align.svg"))).toBe(true);
  });
});

describeWith(["miniwdl", "bwrap", "samtools"], "docs/wdl-tests.md", () => {
  test("the suite has five cases, which pass once they are recorded", async () => {
    const bam = readFileSync(join(ROOT, "fixtures/bam-qc/pairs.bam"));
    const { test } = await wdlRepository({
      "samtools.wdl": `version 1.0
task count {
  input { File bam  Int min_quality = 0 }
  command <<< samtools view -c -q ~{min_quality} '~{bam}' >>>
  output { Int reads = read_int(stdout()) }
}`,
      "tests/samtools.fixture.json": example("docs/wdl-tests.md", "json", "not-a-bam"),
      ...{ "data/a.bam": bam, "data/b.bam": bam, "data/notes.txt": "text" },
    });
    await test({ update: true });
    expect((await test()).json).toMatchObject({ ok: true, passed: 5 });
  });
});

describeWith(["miniwdl", { "the test images": IMAGES.samtools }], "docs/wdl-tests.md", () => {
  test("the first fixture is pinned and passes", async () => {
    const cwd = tempFolder({
      "samtools.wdl": `version 1.0
task Flagstat {
  input { File inputBam  String outputPath }
  command <<< samtools flagstat '~{inputBam}' > '~{outputPath}' >>>
  output { File flagstat = outputPath }
  runtime { docker: "${IMAGES.samtools}" }
}`,
      "tests/flagstat/fixture.json": example("docs/wdl-tests.md", "json", "flagstat"),
      "tests/flagstat/tiny.bam": readFileSync(join(ROOT, "fixtures/bam-qc/pairs.bam")),
    });
    const { stdout } = await shell(`${example("docs/wdl-tests.md", "sh", "benchlock pin").trim()} --json`, cwd);
    expect(JSON.parse(stdout.split("\n").at(-1)).cases).toMatchObject([{ status: "passed" }]);
  });
});

describeWith(["bwrap", "git"], "the gate's step", () => {
  test.each(["README.md", "docs/pull-requests.md"])(
    "in %s passes a pull request, and fails a worse one",
    async (page) => {
      const { steps } = parse(example(page, "yaml", "benchlock/benchlock@v1").replace(/\$\{\{.*\}\}/, '""')).jobs.gate;
      const [cwd, server] = [tempFolder(), await github()];
      const propose = (positions) => {
        const source = project(scored, { "data/reads.txt": vcf(positions, "caller") });
        cpSync(source.cwd, join(cwd, "benchlock"), { recursive: true });
        return commit(cwd);
      };
      const base = await propose([60, 80]);
      const gate = () => runAction("benchlock", steps.at(-1).with, { cwd, env: server.pullRequest(base) });
      writeFiles(cwd, { "notes.txt": "unrelated" });
      await commit(cwd);
      const passed = await gate();
      expect(passed.outputs.verdict, passed.log).toBe("PASS");
      await propose([60]);
      const failed = await gate();
      expect(failed.exitCode).toBe(1);
      expect(failed.outputs.verdict, failed.log).toBe("FAIL");
    },
  );
});

describeWith(["bwrap", "git", "miniwdl"], "docs/pull-requests.md", () => {
  test("one step checks WDL, runs fixtures and gates plans", async () => {
    const [step] = parse(example("docs/pull-requests.md", "yaml", "pr-gate").replace(/\$\{\{.*\}\}/, '""'));
    const cwd = tempFolder({ "workflows/main.wdl": VALID });
    cpSync(project(scored).cwd, join(cwd, "plans"), { recursive: true });
    const wdl = { outputs: "Int n = 1" };
    await fixtureSuite({ one: { wdl, assertions: [{ kind: "value_equals", output: "n", expected: 1 }] } }, cwd);
    const env = (await github()).pullRequest(await commit(cwd));
    const { outputs, log } = await runAction("pr-gate", { ...step.with, isolation: "bubblewrap" }, { cwd, env });
    expect(outputs.verdict, log).toBe("PASS");
  });
});

describeWith(["git", "miniwdl", { "the test images": IMAGES.samtools }], "docs/approved-runs.md", () => {
  test("a bundle is promoted from the evidence of its tests", async () => {
    const cwd = tempFolder({ "benchlock.json": { images: STARTER_IMAGES } });
    cpSync(join(ROOT, "fixtures/bam-qc"), join(cwd, "fixtures/bam-qc"), { recursive: true });
    await commit(cwd);
    const { stdout } = await shell(example("docs/approved-runs.md", "sh", "bundle promote"), cwd);
    expect(stdout).toMatch(/^\+.*"bam-qc@1\.0\.0"/m);
  });
});
