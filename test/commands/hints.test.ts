import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { benchlock, start, succeed } from "../support/cli.ts";
import { asOrdinaryUser, ORDINARY_USER } from "../support/engines.ts";
import { readJson, writeFiles } from "../support/files.ts";
import { project } from "../support/plans.ts";
import { gatedRepository, LOSES_ONE } from "../support/pull-requests.ts";
import { describeWith } from "../support/tools.ts";

test("a missing version_argv is told to ask for the version, and not for a callset", async () => {
  const { cwd, plan } = project();
  const value = readJson(plan);
  delete value.comparators[0].tool.version_argv;
  writeFiles(cwd, { "plan.json": value });
  const { problems } = (await benchlock(["validate", plan])).json;
  expect(problems).toMatchObject([{ code: "missing_field", hint: expect.stringContaining('["--version"]') }]);
});

test("--confident alone is pointed to --regions", async () => {
  const { cwd } = project();
  const score = (flag) =>
    benchlock(["score", "--truth", "data/truth.vcf", "--query", "data/truth.vcf", flag, "data/confident.bed"], { cwd });
  expect((await score("--confident")).json.problems[0].hint).toContain("give that file as --regions");
  expect((await score("--regions")).codes).toEqual([]);
});

test("variants that are left unnamed come with the option that names them", async () => {
  const { cwd } = await gatedRepository((plan) => delete plan.data, LOSES_ONE);
  await succeed(["execute", "plan.json", "--slot", "caller=tools/caller", "--isolation", "none", "--out", "run"], {
    cwd,
  });
  const gate = async (...flags) => (await start(["gate", "run", ...flags], { cwd })).stdout;
  expect(await gate()).toContain("--name-variants");
  expect(await gate("--name-variants")).toContain("chr1:120");
});

describeWith([ORDINARY_USER], "an --out that cannot be made", () => {
  test.each([
    ["dry-run", "plan.json", "--isolation", "none"],
    ["regions", "data/confident.bed"],
  ])("blames, for %s, the folder or file that is in the way", async (...args) => {
    const { cwd } = project();
    mkdirSync(join(cwd, "locked"));
    chmodSync(join(cwd, "locked"), 0o555);
    const user = asOrdinaryUser(cwd);
    const problems = async (out) => (await benchlock([...args, "--out", out], { cwd, ...user })).json.problems ?? [];
    expect(await problems("locked/out")).toMatchObject([
      { file: expect.stringMatching(/locked$/), message: expect.stringContaining("may not write to this folder") },
    ]);
    expect(await problems("plan.json/out")).toMatchObject([
      { file: expect.stringMatching(/plan\.json$/), message: expect.stringContaining("This is a file") },
    ]);
    expect(await problems("out")).toEqual([]);
  });
});
