import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { walkTree } from "../src/core/tree.ts";
import { CLI, succeed } from "./support/cli.ts";
import { COMPARED, ONE_SAMPLE } from "./support/compare.ts";
import { readJson, tempFolder, writeFiles } from "./support/files.ts";
import { newKey } from "./support/lockbox.ts";
import { describeWith } from "./support/tools.ts";
import { fixtureSuite, taskWdl } from "./support/wdl.ts";

const contents = (folder) =>
  new Map(
    [...walkTree(folder)]
      .filter(({ kind }) => kind === "file")
      .map(({ path }) => [path, readFileSync(join(folder, path))]),
  );

/** Runs a command in a copy of a folder, where the kernel cuts every write at `bytes`, as a full disk does. */
async function limited(folder, line, bytes) {
  const cwd = tempFolder();
  cpSync(folder, cwd, { recursive: true });
  const args = [`--fsize=${bytes}`, process.execPath, CLI, ...line.split(" "), "--json"];
  const env = { CI: undefined, GITHUB_ACTIONS: undefined, NODE_V8_COVERAGE: undefined };
  const { exitCode, stdout } = await execa("prlimit", args, { cwd, env, reject: false });
  const [before, after] = [contents(folder), contents(cwd)];
  const written = [...after].filter(([path, data]) => !before.get(path)?.equals(data));
  return { exitCode, ...JSON.parse(stdout), written, lost: [...before.keys()].filter((path) => !after.has(path)) };
}

/** Makes each file of the command fail in turn, shortly before its end. */
async function failEachWrite(folder, line) {
  const whole = await limited(folder, line, "unlimited");
  expect(whole.problems ?? []).toEqual([]);
  const limits = [...new Set(whole.written.map(([, { length }]) => Math.floor(length * 0.9)))].filter(Boolean);
  expect(limits).not.toEqual([]);
  for (const bytes of limits) {
    const { exitCode, problems, written, lost } = await limited(folder, line, bytes);
    const cut = written.filter(([, { length }]) => length === bytes).map(([path]) => path);
    expect({ bytes, cut, lost }).toEqual({ bytes, cut: [], lost: [] });
    expect(exitCode).not.toBe(0);
    // The lowest limits already stop the files with which a sandbox is probed.
    expect(problems.map(({ code }) => code).join()).toMatch(/disk_full|probe_failed/);
  }
}

const COMPARE = `${ONE_SAMPLE} --query new=study/a/1.old.vcf --min snv:recall=0.5`;

async function compared() {
  const cwd = tempFolder(COMPARED);
  await succeed(`compare ${COMPARE} --out done`.split(" "), { cwd });
  return cwd;
}

describeWith(["prlimit"], "a write that fails leaves no cut file and loses none", () => {
  test.each([
    `compare ${COMPARE} --out out`,
    `init ${COMPARE}`,
    "init",
    `score ${ONE_SAMPLE} --query study/a/1.old.vcf --outcomes outcomes.tsv --annotated annotated.vcf.gz`,
    "regions study/a/regions.bed study/b/regions.bed --out both.bed",
    "gate done/evidence --baseline done/evidence --name-variants --out out",
    "history done/evidence --out out",
  ])("%s", async (line) => failEachWrite(await compared(), line));

  test("init can be run again", async () => {
    const cwd = tempFolder(COMPARED);
    const { written } = await limited(cwd, "init", "unlimited");
    const largest = Math.max(...written.map(([, { length }]) => length));
    expect(await limited(cwd, "init", largest - 1)).toMatchObject({ exitCode: 4, written: [] });
  });

  test("pin", async () => {
    const cwd = await compared();
    const plan = readJson(cwd, "done/plan.json");
    for (const input of Object.values(plan.inputs)) delete input.sha256;
    await failEachWrite(writeFiles(cwd, { "done/plan.json": plan }), "pin done/plan.json");
  });

  test("execute, with a callset that it copies from a slot", async () => {
    const cwd = await compared();
    const plan = readJson(cwd, "done/plan.json");
    delete plan.inputs[plan.comparators[0].callset_input];
    plan.comparators[0].callset_input = { slot: "calls" };
    writeFiles(cwd, { "done/plan.json": plan });
    await failEachWrite(cwd, "execute done/plan.json --slot calls=study/a/1.old.vcf --out out");
  });

  test("seal", async () => {
    const { recipient } = await newKey();
    await failEachWrite(
      await compared(),
      `seal done/plan.json --recipient ${recipient} --ledger ledger --max-openings 2`,
    );
  });

  test("center, over an earlier site", async () => {
    const cwd = await compared();
    await succeed(["center", "--out", "site"], { cwd });
    await failEachWrite(cwd, "center --evidence done/evidence --out site");
  });
});

describeWith(["prlimit", "miniwdl", "bwrap"], "a write that fails leaves no cut file of WDL's", () => {
  test("wdl graph, over an earlier graph", () =>
    failEachWrite(
      tempFolder({ "main.wdl": `${taskWdl({})}workflow w { call t }\n`, "graph.svg": "earlier" }),
      "wdl graph main.wdl --out graph.svg",
    ));

  test("wdl test", async () => {
    const { root } = await fixtureSuite({ one: { wdl: {} } });
    await failEachWrite(root, "wdl test tests --isolation bubblewrap --yes --out out --junit junit.xml");
  });
});
