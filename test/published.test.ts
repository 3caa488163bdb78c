import { readdirSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import { execa } from "execa";
import { expect, test } from "vitest";
import { call } from "./support/commands.ts";
import { ROOT, readJson, tempFolder } from "./support/files.ts";
import { project } from "./support/plans.ts";
import { describeWith } from "./support/tools.ts";

const accepts = (name, value) =>
  new Ajv({ strict: false }).validate(readJson(ROOT, "schemas", `${name}.schema.json`), value);

test.each(readdirSync(join(ROOT, "schemas")))("%s is a valid JSON Schema that refuses a bare array", (file) => {
  expect(accepts(file.replace(".schema.json", ""), [])).toBe(false);
});

test("the published schemas accept a real plan and its manifest, and refuse what validate refuses", async () => {
  const run = project((plan) => Object.assign(plan, { $schema: "plan.schema.json" }));
  await call("execute", { plan: run.plan, out: run.out, isolation: "none" });
  const plan = readJson(run.plan);
  expect([accepts("plan", plan), accepts("manifest", run.manifest())]).toEqual([true, true]);
  expect(accepts("plan", { ...plan, extra: 1 })).toBe(false);
  expect(accepts("plan", { ...plan, inputs: { reads: { path: "a", sha256: "<64 hex>" } } })).toBe(false);
});

test("no problem code has two meanings", async () => {
  const { problemCodes } = await import("../scripts/generate/reference.js");
  const codes = (await problemCodes()).map(([code]) => code);
  expect(codes.length).toBeGreaterThan(100);
  expect(codes.filter((code, index) => codes.indexOf(code) < index)).toEqual([]);
});

describeWith(["actionlint", "zizmor"], "workflows and actions", () => {
  const yaml = (folder) =>
    readdirSync(folder, { recursive: true })
      .filter((path) => path.endsWith(".yml"))
      .map((path) => join(folder, path));

  test("pass actionlint and zizmor: the repository's own, the examples, and those that init writes", async () => {
    const dir = tempFolder();
    expect((await call("init", { dir })).codes).toEqual([]);
    const workflows = [join(ROOT, ".github/workflows"), join(ROOT, "examples"), dir].flatMap(yaml);
    const run = execa({ cwd: ROOT, reject: false, all: true });
    expect(await run`actionlint ${workflows}`).toMatchObject({ exitCode: 0, all: "" });
    const audit =
      await run`zizmor --offline --quiet --config .github/zizmor.yml ${workflows} action.yml ${yaml(join(ROOT, "actions"))}`;
    expect(audit.exitCode, audit.all).toBe(0);
  });
});
