import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { succeed } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import { readJson, readText, tempFolder, writeFiles } from "../support/files.ts";

test("writes a plan that runs and passes its gate with nothing but Node", async () => {
  const options = { cwd: tempFolder(), env: { PATH: "", DOCKER_HOST: undefined } };
  const { plan } = await succeed(["init"], options);
  expect((await succeed(["pin", plan, "--check"], options)).changed).toEqual([]);
  await succeed(["execute", plan, "--out", "evidence"], options);
  expect((await succeed(["gate", "evidence"], options)).verdict).toBe("PASS");
});

test.each([
  ["writes over the example's", "data/truth.vcf"],
  ["points the plan at", "mine/truth.vcf"],
])("keeps private the files that a user %s", async (_, path) => {
  const dir = tempFolder();
  const { plan } = (await call("init", { dir })).json;
  const example = readJson(plan);
  example.inputs.truth.path = path;
  example.gate.thresholds = [{ type: "snv", metric: "recall", min: 1 }];
  const truth = readText(dir, "benchlock/data/truth.vcf").replace("made-up data", "a patient");
  writeFiles(join(dir, "benchlock"), { [path]: truth, "plan.json": example });
  await call("pin", { file: plan, update: true });
  const out = join(dir, "evidence");
  await call("execute", { plan, out });
  const open = readJson(out, "external-validation.manifest.json").files.filter((it) => it.disclosure === "open");
  expect(open.map((it) => it.path)).toEqual(["plan.json", "scores.json"]);
  expect(JSON.stringify(await call("gate", { dir: out }))).not.toMatch(/chr1:\d/);
  expect(JSON.stringify(await call("gate", { dir: out, name_variants: true }))).toMatch(/chr1:\d/);
});

test("points the workflows at the given actions and branch", async () => {
  const dir = tempFolder();
  await call("init", { dir, uses: "lab/fork@0123abc", branch: "release/2" });
  const workflows = readdirSync(join(dir, ".github/workflows")).map((name) => readText(dir, ".github/workflows", name));
  expect(readText(dir, ".github/workflows/benchlock.yml")).toMatch(
    /branches: \["release\/2"\].*uses: lab\/fork@0123abc/s,
  );
  expect(workflows.join()).not.toContain("benchlock/benchlock");
});

test("writes nothing when one of its files exists", async () => {
  const dir = tempFolder({ ".github/workflows/benchlock.yml": "mine" });
  expect(await call("init", { dir })).toMatchObject({ exitCode: 2, codes: ["file_exists"] });
  expect([readdirSync(dir), readText(dir, ".github/workflows/benchlock.yml")]).toEqual([[".github"], "mine"]);
});
