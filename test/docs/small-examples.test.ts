import { cpSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { commit } from "../support/act.ts";
import { runAction } from "../support/actions.ts";
import { call } from "../support/commands.ts";
import { example, shell } from "../support/docs.ts";
import { ROOT, readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
import { filesHolding, mustCall } from "../support/lockbox.ts";
import { FILES, precomputed, project, script, vcf } from "../support/plans.ts";
import { gatedRepository, github, INPUTS } from "../support/pull-requests.ts";
import { vcfOf } from "../support/scoring.ts";
import { deletion, REFERENCE, symbolic } from "../support/svs.ts";
import { describeWith } from "../support/tools.ts";
import { fixtureSuite, taskWdl } from "../support/wdl.ts";

const commandsOf = (text) => text.replace(/ *#.*/g, "").trim().split("\n");

describe("the set-up commands", () => {
  const [start, tests] = commandsOf(example("README.md", "sh", "npm start"));

  test("the first needs nothing installed, and passes a gate", async () => {
    const cwd = tempFolder();
    for (const path of ["package.json", "scripts", ...readJson(ROOT, "package.json").files])
      cpSync(join(ROOT, path), join(cwd, path), { recursive: true });
    await shell(start, cwd);
    expect(readJson(cwd, "benchlock-out/demo/report/verdict.json").verdict).toBe("PASS");
  });

  test("the second is what CI runs these tests with", () => {
    const [documented, ci] = commandsOf(example("docs/development.md", "sh", ".ci/run"));
    expect(documented).toBe(tests);
    expect(readText(ROOT, ci).split("\n")).toContain(tests);
  });
});

describeWith(["openssl"], "docs/report.md", () => {
  test("a signed verdict verifies", async () => {
    const { cwd, plan } = project((it) => {
      it.comparators = [precomputed("candidate", "reads")];
      it.evaluation = { builtin: "allele-match" };
      it.gate = { thresholds: [{ type: "snv", metric: "recall", min: 0.6 }] };
    });
    await mustCall("execute", { plan, out: join(cwd, "run"), isolation: "none" });
    const keys = example("docs/lockbox.md", "sh", "openssl genpkey").replace(/^benchlock .*/gm, "");
    const { stdout } = await shell(`${keys}${example("docs/report.md", "sh", "--sign-key").trim()} --json`, cwd);
    expect(JSON.parse(stdout.split("\n").at(-1))).toMatchObject({ ok: true, signature: "verified" });
  });
});

describe("docs/plans.md", () => {
  test("a comparator's limits stop its step", async () => {
    const { limits } = JSON.parse(example("docs/plans.md", "json", "wall_seconds"));
    const codesWith = async (wall_seconds) => {
      const { plan, out } = project((it) => Object.assign(it.comparators[0], { limits: { ...limits, wall_seconds } }), {
        "tools/caller": script('sleep 0.5; cat "$1" > "$2"'),
      });
      return (await call("execute", { plan, out, isolation: "none" })).codes;
    };
    expect([await codesWith(limits.wall_seconds), await codesWith(0.1)]).toEqual([[], ["timeout"]]);
  });
});

describe("docs/workflow-center.md", () => {
  test("the command and the action each build a site of the evidence", async () => {
    const { cwd, plan } = project();
    const { manifest_digest } = await mustCall("execute", { plan, out: join(cwd, "results/one"), isolation: "none" });
    await shell(example("docs/workflow-center.md", "sh", "center"), cwd);
    expect(filesHolding(manifest_digest, join(cwd, "site"))).not.toEqual([]);
    const [step] = parse(example("docs/workflow-center.md", "yaml", "center"));
    const { service, env } = await github();
    await runAction("center", step.with, { cwd, env });
    expect(JSON.stringify(await service.files("benchlock-center"))).toContain(manifest_digest);
  });
});

describe("docs/structural-variants.md", () => {
  test("a symbolic deletion matches one that is spelt out", async () => {
    const cwd = tempFolder({
      "truth.vcf.gz": gzipSync(vcfOf([deletion(1000, 200), deletion(5000, 100)])),
      "calls.vcf.gz": gzipSync(vcfOf([symbolic("DEL", 1003, 200)])),
      "confident.bed": "c\t0\t20000\n",
      "ref.fa": REFERENCE,
    });
    const { stdout } = await shell(`${example("docs/structural-variants.md", "sh", "--match sv").trim()} --json`, cwd);
    expect(JSON.parse(stdout).rows).toContainEqual(expect.objectContaining({ type: "sv", tp: 1, fn: 1, fp: 0 }));
    expect(readText(cwd, "outcomes.tsv")).toContain("absent");
  });
});

describeWith(["git"], "docs/reuse.md", () => {
  test("a pull request reuses the folder that its base commit's run left", async () => {
    const { cwd, base } = await gatedRepository((plan) => delete plan.data);
    const [hub, kept] = [await github(), tempFolder()];
    const run = async (env, sha, before) => {
      const filled = example("docs/reuse.md", "yaml", "reuse:")
        .replaceAll("/data/evidence", kept)
        .replace("${{ github.sha }}", sha)
        .replace(/\$\{\{.*base\.sha.*\}\}/, before);
      const { outputs } = await runAction("benchlock", { ...INPUTS, ...parse(filled).with }, { cwd, env });
      return readJson(outputs.out, "external-validation.manifest.json").callsets[0].steps[0].reused ?? false;
    };
    expect(await run(hub.event("push", {}), base, "0".repeat(40))).toBe(false);
    hub.finishPush(base);
    expect(await run(hub.pullRequest(base), await commit(cwd), base)).toBe(true);
  });
});

describeWith(["miniwdl"], "docs/bundles.md", () => {
  test("the manifest is a bundle once it is pinned", async () => {
    const cwd = tempFolder({
      "bundle.json": example("docs/bundles.md", "json", "entrypoint").replace("…", "0".repeat(64)),
      "main.wdl": `${taskWdl({ outputs: "File out = stdout()" })}workflow align { call t output { File flagstat = t.out } }\n`,
    });
    await shell("benchlock pin . --update; benchlock wdl check .", cwd);
    expect(readJson(cwd, "bundle.json").files).toMatchObject([{ size: readText(cwd, "main.wdl").length }]);
  });
});

describeWith(["miniwdl", "bwrap", "git"], "docs/wdl-tests.md", () => {
  const page = (language, text) => example("docs/wdl-tests.md", language, text);
  const copying = { inputs: "File calls", command: "cp ~{calls} out.vcf", outputs: 'File vcf = "out.vcf"' };
  const inputs = { calls: { $fixture: "calls.vcf" } };

  test("the accuracy assertion passes the whole truth, and fails less", async () => {
    const calling = (positions) => ({
      wdl: copying,
      inputs,
      data: {
        "calls.vcf": vcf(positions),
        "truth.vcf.gz": gzipSync(FILES["data/truth.vcf"]),
        "reference.fa": FILES["data/ref.fa"],
        "confident.bed": FILES["data/confident.bed"],
      },
      assertions: [JSON.parse(page("json", '"accuracy"'))],
    });
    const { json } = await (await fixtureSuite({ all: calling([60, 80, 120]), less: calling([60, 80]) })).test();
    expect(json.cases.map(({ status }) => status)).toEqual(["passed", "failed"]);
  });

  test("a failed digest reads as shown", async () => {
    const [first, , ...rest] = page("text", "vcf_digest").trim().split("\n");
    const [gone, added] = rest.slice(1).map((line) => `${vcf([])}${line.slice(2)}\n`);
    const suite = await fixtureSuite({ calls: { wdl: copying, inputs, data: { "calls.vcf": gone } } });
    await suite.test({ update: true });
    await call("pin", { file: writeFiles(join(suite.folder, "calls"), { "calls.vcf": added }), update: true });
    const lines = (await suite.test()).problems[0].message.split("\n");
    expect([lines[0], ...lines.slice(-rest.length)]).toEqual([first, ...rest]);
  });

  test("the job's two shards check the WDL, and run one case each", async () => {
    const { strategy, steps } = parse(page("yaml", "shard")).jobs.wdl;
    const one = { wdl: { outputs: "Int n = 1" }, assertions: [{ kind: "value_equals", output: "n", expected: 1 }] };
    const { root: cwd } = await fixtureSuite({ a: one, b: one });
    const ran = [];
    for (const shard of strategy.matrix.shard) {
      const { env } = await github();
      for (const { uses, with: given } of steps.slice(1)) {
        const name = /actions\/(.*)@/.exec(uses)[1];
        const here = name === "fixture-test" && { shard, isolation: "bubblewrap", out: tempFolder() };
        const { exitCode, log } = await runAction(name, { ...given, ...here }, { cwd, env });
        expect(exitCode, log).toBe(0);
      }
      ran.push(readText(cwd, "wdl-tests.xml").match(/(?<=<testcase[^>]* name=")\w+/g));
    }
    expect(ran).toEqual([["a"], ["b"]]);
  });
});
