import { cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../../src/core/digest.ts";
import { fixtureImages } from "../../../src/wdl/fixtures/images.ts";
import { selectFixtures } from "../../../src/wdl/fixtures/select.ts";
import { parseSettings } from "../../../src/wdl/settings.ts";
import { budgetsOf } from "../../../src/wdl/testing/plan.ts";
import { call } from "../../support/commands.ts";
import { readJson, tempFolder, writeFiles } from "../../support/files.ts";
import { codesFrom, testHost } from "../../support/host.ts";
import { describeWith } from "../../support/tools.ts";
import { fixtureOf, fixtureSuite, taskWdl } from "../../support/wdl.ts";

const image = (name) => `sha256:${sha256(name)}`;
const wdl = { inputs: 'File f  String image = "tool:1"', outputs: "Int n = 1", runtime: "docker: image" };
const CASE = { wdl, data: { "in.txt": "one" }, inputs: { f: { $fixture: "in.txt" } } };

describeWith(["miniwdl"], "a test plan", () => {
  test("has a digest that follows all that it binds, and not the folder", async () => {
    const digestOf = async (fields = {}, settings = {}, input = {}) => {
      const suite = await fixtureSuite({ a: { ...CASE, ...fields } });
      writeFiles(suite.root, { "settings.json": { images: { "tool:1": image("1") }, ...settings } });
      const { json } = await suite.test({ plan: true, config: join(suite.root, "settings.json"), ...input });
      return json.plan_digest ?? expect.fail(json.problems[0].message);
    };
    const [first, ...same] = await Promise.all([digestOf(), digestOf({ $schema: "x" }, {}, { isolation: "docker" })]);
    const others = await Promise.all([
      digestOf({ wdl: { ...wdl, command: "false" } }),
      digestOf({ data: { "in.txt": "two" } }),
      digestOf({ assertions: [{ kind: "value_equals", output: "n", expected: 1 }] }),
      digestOf({}, { images: { "tool:1": image("2") } }),
      digestOf({}, { budgets: { task_seconds: 5 } }),
      digestOf({}, {}, { isolation: "none" }),
    ]);
    expect(same).toEqual([first]);
    expect(new Set([first, ...others]).size).toBe(7);
  });

  test("reports every mistake of every fixture at once, each at its place", async () => {
    const plain = { inputs: "File? f  String? s  Int? n", outputs: "Int m = 1" };
    const suite = await fixtureSuite({
      a: { wdl: plain, inputs: { f: "/data/reads.bam", n: "three", nope: 1 } },
      b: {
        wdl: plain,
        inputs: { f: "https://example.invalid/a.bam" },
        assertions: [{ kind: "contains", output: "x", text: "y" }],
      },
      c: { wdl: plain, data: CASE.data, inputs: { s: { $fixture: "in.txt" } }, budgets: { input_bytes: 2 } },
      d: { wdl },
      e: { wdl: plain, source: { wdl: "absent.wdl" } },
    });
    writeFiles(suite.folder, { "c/more.fixture.json": fixtureOf("more", { inputs: CASE.inputs }) });
    const { problems } = await suite.test({ plan: true });
    expect(problems.map(({ code, file }) => `${file.split("/").at(-2)} ${code}`)).toEqual([
      ...["a input_wrong_type", "a input_unknown", "a fixture_host_path"],
      ...["b fixture_host_path", "b assertion_output_unknown"],
      ...["c fixture_not_a_file", "c fixture_too_large", "c fixture_file_unpinned"],
      ...["d input_required", "d image_not_mapped", "e wdl_none_found"],
    ]);
    expect(problems.every(({ line }) => line > 0)).toBe(true);
  });

  test("needs an image for each task, from the task or from default_image", async () => {
    const suite = await fixtureSuite({ a: { wdl: {} } });
    const config = join(writeFiles(suite.root, { "s.json": { default_image: image("d") } }), "s.json");
    expect((await suite.test({ plan: true, isolation: "auto" })).codes).toEqual(["image_not_named"]);
    const { json } = await suite.test({ plan: true, isolation: "auto", config });
    expect(json.plan.cases).toMatchObject([{ images: { [image("d")]: image("d") } }]);
  });

  test("gives images lock the images that the fixtures' inputs lead to", async () => {
    const suite = await fixtureSuite({
      a: CASE,
      b: { ...CASE, inputs: { ...CASE.inputs, image: "tool:2" } },
      c: { wdl: {} },
    });
    const settings = parseSettings('{"default_image": "base:1"}', "benchlock.json");
    expect(await fixtureImages(testHost(), settings, [suite.folder])).toEqual(["base:1", "tool:1", "tool:2"]);
  });
});

describeWith(["miniwdl", "bwrap"], "a test run", () => {
  const passing = { ...CASE, wdl: { inputs: "File f" } };

  test("starts only with the digest of the plan as it is now", async () => {
    const suite = await fixtureSuite({ a: passing });
    const approve = (await suite.test({ plan: true })).json.plan_digest;
    expect((await suite.test({ approve })).json).toMatchObject({ ok: true, plan_digest: approve });
    writeFiles(suite.folder, { "a/main.wdl": taskWdl({ inputs: "File f", command: ":" }) });
    expect(await suite.test({ approve, out: suite.out })).toMatchObject({
      exitCode: 1,
      codes: ["digest_not_approved"],
    });
    expect(await suite.test({ yes: false })).toMatchObject({ exitCode: 2, codes: ["usage"] });
    expect(existsSync(suite.out)).toBe(false);
  });

  test.each([
    ["changed", "two", "fixture_file_changed"],
    [
      "an LFS pointer",
      `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256("one")}\nsize 3\n`,
      "lfs_pointer",
    ],
  ])("does not start when a file is %s", async (_, content, code) => {
    const suite = await fixtureSuite({ a: passing });
    writeFiles(suite.folder, { "a/in.txt": content });
    expect(await suite.test({ out: suite.out })).toMatchObject({ exitCode: 1, codes: [code] });
    expect(existsSync(suite.out)).toBe(false);
  });

  test("never writes into a fixture or the store", async () => {
    const suite = await fixtureSuite({ a: passing });
    const config = join(writeFiles(suite.root, { "s.json": { store_root: "store" } }), "s.json");
    symlinkSync(join(suite.folder, "a"), join(suite.root, "link"));
    for (const out of ["tests/a/out", "link/out", "store/out", "."])
      expect((await suite.test({ config, out: join(suite.root, out) })).codes).toEqual(["fixture_overlap"]);
    expect((await suite.test({ config, out: suite.out })).ok).toBe(true);
  });
});

test("pin lists the named files and their indexes, and replaces a pin only with --update", async () => {
  const inputs = { bam: { $fixture: "a.bam" }, db: [{ $fixture: "./db/" }] };
  const file = tempFolder({
    "fixture.json": fixtureOf("a", { inputs }),
    "a.bam": "1",
    "a.bai": "2",
    "db/x": "3",
    README: "4",
  });
  const pins = () => readJson(file, "fixture.json").files;
  expect((await call("pin", { file, check: true })).ok).toBe(false);
  await call("pin", { file });
  expect(pins()).toEqual(["a.bam", "a.bai", "db/x"].map((path, n) => ({ path, size: 1, sha256: sha256(`${n + 1}`) })));
  writeFiles(file, { "a.bam": "new" });
  rmSync(join(file, "a.bai"));
  expect((await call("pin", { file })).ok).toBe(false);
  expect((await call("pin", { file, update: true })).ok).toBe(true);
  expect(pins()).toMatchObject([{ sha256: sha256("new") }, { path: "db/x" }]);
});

test("a fixture's file may be a link within its repository, and nothing else outside its folder", async () => {
  const naming = (path) => fixtureOf("a", { inputs: { f: { $fixture: path } } });
  const root = tempFolder({ "data.txt": "shared", "a/fixture.json": naming("linked.txt") });
  const pin = async () => (await call("pin", { file: join(root, "a") })).codes;
  symlinkSync("../data.txt", join(root, "a/linked.txt"));
  expect(await pin()).toEqual(["fixture_file_outside"]);
  mkdirSync(join(root, ".git"));
  expect(await pin()).toEqual([]);
  for (const path of ["../data.txt", join(root, "data.txt"), "s3://bucket/a", 7]) {
    writeFiles(root, { "a/fixture.json": naming(path) });
    expect(await pin()).toEqual(["fixture_host_path"]);
  }
});

test("shards cover each case once, and a filter must match", async () => {
  const folder = tempFolder(
    Object.fromEntries(
      [..."abcd"].map((id) => [`${id}/fixture.json`, fixtureOf(`qc-${id}`, { tags: id === "c" ? ["slow"] : [] })]),
    ),
  );
  cpSync(join(folder, "d"), join(folder, "e"), { recursive: true });
  const names = async (selection) =>
    (await selectFixtures([folder, join(folder, "a")], selection)).selected.map(({ name }) => name);
  expect([await names({ shard: "1/2" }), await names({ shard: "2/2" })]).toEqual([
    ["qc-a", "qc-c", "qc-d+2"],
    ["qc-b", "qc-d"],
  ]);
  expect(await names({ filter: ["slow", "*-a"] })).toEqual(["qc-a", "qc-c"]);
  expect(await codesFrom(() => names({ filter: ["qc"] }))).toEqual(["fixture_none_found"]);
  expect(await names({ shard: "5/5" })).toEqual(["qc-d+2"]);
  for (const empty of [{ shard: "6/6" }, { shard: "2/2", filter: ["slow"] }])
    expect(await codesFrom(() => names(empty))).toEqual(["fixture_none_found"]);
  for (const shard of ["0/2", "3/2", "1"]) expect(await codesFrom(() => names({ shard }))).toEqual(["usage"]);
});

test("a fixture may raise a default budget, and never the operator's", () => {
  expect(budgetsOf({ tasks: 900, task_seconds: 900 }, { tasks: 300, wall_seconds: 9e5 })).toMatchObject({
    tasks: 300,
    task_seconds: 900,
    wall_seconds: 1800,
  });
});
