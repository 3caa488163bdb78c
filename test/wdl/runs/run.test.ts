import { generateKeyPairSync, randomInt } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { sha256 } from "../../../src/core/digest.ts";
import { makeBundle } from "../../../src/wdl/bundles/bundle.ts";
import { start } from "../../support/cli.ts";
import { call } from "../../support/commands.ts";
import { NEEDS } from "../../support/engines.ts";
import { readJson, readText, writeFiles } from "../../support/files.ts";
import { IMAGE, shellBundle, workspace } from "../../support/runs.ts";
import { describeWith } from "../../support/tools.ts";

async function planAndRun(site, input = {}, more = {}) {
  return site.run((await site.plan(input)).json.plan_digest, { ...input, ...more });
}

describeWith(["miniwdl", NEEDS.docker], "an approved run", () => {
  test("finds files that are the keys of a map", async () => {
    const wdl =
      "version 1.1\nworkflow demo { input { Map[File, Int] data } output { String text = read_string(keys(data)[0]) } }";
    const bundle = makeBundle({ id: "demo", version: "1.0.0", entrypoint: "main.wdl" }, [["main.wdl", wdl]]);
    const site = workspace({ bundle, inputs: { data: { "data/a.txt": 1 } } });
    const { codes, json } = await planAndRun(site, { disclose: ["text"] });
    expect(codes).toEqual([]);
    expect(JSON.stringify(json.result)).toContain('"first"');
  });

  test("puts an index beside the file from its own folder, and beside no other", async () => {
    const bundle = shellBundle("for b in ~{data[0]} ~{data[1]}; do cat $b; cat $b.bai || echo none; done > copy");
    const files = {
      "data/t/t.bam": "t:",
      "data/n/n.bam": "n:",
      "data/n/t.bam.bai": "stray\n",
      "data/n/n.bam.bai": "n\n",
    };
    const { json } = await planAndRun(workspace({ bundle, files, inputs: { data: Object.keys(files) } }));
    expect(readText(json.out, "outputs/copy/copy")).toBe("t:none\nn:n\n");
  });

  test("leaves signed evidence in a private folder, and no snapshot", async () => {
    const site = workspace({
      inputs: { data: ["data/it's $(a).txt"], note: "kept back" },
      files: { "data/it's $(a).txt": "reads" },
    });
    const pem = {
      publicKeyEncoding: { type: "spki", format: "pem" },
      privateKeyEncoding: { type: "pkcs8", format: "pem" },
    };
    const { privateKey, publicKey } = generateKeyPairSync("ed25519", pem);
    const { json } = await planAndRun(site, {}, { sign_key: privateKey });
    expect(json.result).toMatchObject({
      artifacts: [{ output: "copy", files: [{ size: 5, sha256: sha256("reads") }] }],
    });
    expect((await call("verify", { dir: json.out, expect: json.manifest_digest, key: publicKey })).ok).toBe(true);
    expect(statSync(json.folder).mode & 0o777).toBe(0o700);
    const manifest = readJson(json.out, "manifest.json");
    expect(manifest).toMatchObject({
      os_sandbox_established: true,
      inputs: [{ path: "it's $(a).txt", sha256: sha256("reads") }],
      images: [{ named: "shell:1", runs: IMAGE, remapped: true }],
    });
    expect(`sha256:${sha256(readText(json.out, "plan.json"))}`).toBe(json.plan_digest);
    const open = manifest.files.filter(({ disclosure }) => disclosure === "open").map(({ path }) => path);
    expect(open).toEqual(["bundle/bundle.json", "bundle/main.wdl", "plan.json", "result.json"]);
    expect([json.result.values, readJson(json.out, "outputs.json").echo]).toEqual([{}, "kept back"]);
    expect(JSON.stringify(manifest)).not.toContain(site.cwd);
    expect((await site.runs("show", { run: json.id })).json).toMatchObject({
      status: "succeeded",
      result: json.result,
    });
    writeFiles(json.out, { "result.json": { ...json.result, artifacts: [] } });
    expect((await site.runs("show", { run: json.id })).codes).toEqual(["evidence_changed"]);
  });

  test.each([
    ["a task that fails", shellBundle('cp "$data" copy; exit 3'), "step_failed"],
    ["a malformed summary", shellBundle(undefined, { summaries: { copy: "fastqc-summary" } }), "summary_malformed"],
    ["no file for a summary", shellBundle(undefined, { summaries: { echo: "fastqc-summary" } }), "summary_missing"],
  ])("with %s is recorded as failed, and discloses nothing", async (_, bundle, code) => {
    const site = workspace({ bundle });
    const { json, codes } = await planAndRun(site, { disclose: ["copy"] });
    expect([codes, json.result]).toEqual([[code], undefined]);
    expect(site.record()).toMatchObject({ status: "failed", causes: [{ code }] });
    expect((await call("verify", { dir: json.out })).codes).toEqual(["run_failed"]);
    const { files } = readJson(json.out, "manifest.json");
    expect(files.filter(({ path, disclosure }) => /^(outputs|tasks)/.test(path) && disclosure === "open")).toEqual([]);
  });

  test.each([
    ["runs cancel", (site) => site.runs("cancel", { run: site.ids()[0] }), 130, "cancelled"],
    ["SIGINT", (_, child) => child.kill("SIGINT"), 130, "cancelled"],
    ["SIGKILL", (_, child) => child.kill("SIGKILL"), undefined, "interrupted"],
  ])("loses its whole process tree after %s", async (_, stop, exitCode, status) => {
    const seconds = String(randomInt(1e8, 1e9));
    const site = workspace({ bundle: shellBundle(`trap '' TERM INT; setsid sleep ${seconds} & sleep ${seconds}`) });
    const sleepers = async () =>
      (await execa({ reject: false, lines: true })`pgrep -xf ${`sleep ${seconds}`}`).stdout.length;
    const approve = (await site.plan()).json.plan_digest;
    const args = ["wdl", "run", "demo", "--inputs", "inputs.json", "--approve", approve, "--owner", "tests"];
    const child = start(args, { cwd: site.cwd });
    await vi.waitUntil(async () => (await sleepers()) === 2, { timeout: 60_000, interval: 100 });
    expect((await site.runs("list")).json.runs).toMatchObject([{ status: "running" }]);
    const labels = async () => (await execa`docker ps --all --format {{.Labels}}`).stdout;
    expect(await labels()).toContain(approve);
    await stop(site, child);
    expect((await child).exitCode).toBe(exitCode);
    expect((await site.runs("list")).json).toMatchObject({ runs: [{ status }] });
    expect(await sleepers()).toBe(0);
    expect(await labels()).not.toContain(approve);
    expect(existsSync(join(site.runsRoot, site.ids()[0], "evidence/.work"))).toBe(false);
  });
});
