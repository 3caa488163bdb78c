import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { discoverRuntime } from "../../src/comparison/tools/runtime-discovery.ts";
import { sha256 } from "../../src/core/digest.ts";
import { start } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import { readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { draftPlan, FILES, precomputed, project, script } from "../support/plans.ts";

function draft(edit = () => {}, files = {}) {
  const plan = { ...draftPlan(), reference_contigs: undefined };
  delete plan.comparators[0].tool.expected_version;
  edit(plan);
  return join(tempFolder({ ...FILES, ...files, "plan.json": plan }), "plan.json");
}

const pin = (file, input) => call("pin", { file, isolation: "none", ...input });
const change = (file, files) => writeFiles(join(file, ".."), files);

test("fills in hashes, sidecars, contigs and whole version output, so that nobody types a hash", async () => {
  const file = draft(
    (plan) => {
      plan.inputs.truth.sha256 = "<64 hex>";
      plan.comparators.push({
        ...precomputed("frozen", "reads"),
        producer: { name: "gatk", version: "4", command: ["gatk", "Mutect2"] },
      });
    },
    {
      "data/ref.fa.fai": "index",
      "data/ref.dict": "dictionary",
      "tools/caller": script("true", "version: 2.1\ncommit: abc"),
    },
  );
  expect((await pin(file)).codes).toEqual([]);
  expect(readJson(file)).toMatchObject({
    reference_contigs: { chr1: 300 },
    inputs: {
      truth: { sha256: sha256(FILES["data/truth.vcf"]) },
      reference: {
        sidecars: [
          { path: "data/ref.fa.fai", sha256: sha256("index") },
          { path: "data/ref.dict", sha256: sha256("dictionary") },
        ],
      },
    },
    comparators: [
      { tool: { expected_version: "version: 2.1\ncommit: abc" } },
      { producer: { command_sha256: sha256('["gatk","Mutect2"]') } },
    ],
  });
  expect(await call("dry-run", { plan: file, out: `${file}.out`, isolation: "none" })).toMatchObject({
    ok: true,
    warnings: [],
  });
  expect((await pin(file)).json).toMatchObject({ ok: true, changed: [], written: false });
});

test("--check writes nothing, and fails until every pin is there", async () => {
  const file = draft();
  const before = readText(file);
  expect(await pin(file, { check: true })).toMatchObject({
    exitCode: 1,
    codes: expect.arrayContaining(["pin_missing"]),
  });
  expect(readText(file)).toBe(before);
  await pin(file);
  expect((await pin(file, { check: true })).exitCode).toBe(0);
});

test.each([
  [{ "data/truth.vcf": "edited" }, "hash_mismatch"],
  [{ "tools/caller": script("true", "tool 2.0") }, "hash_mismatch"],
  [{ "data/ref.fa": ">chr1\nACGT\n" }, "hash_mismatch"],
])("replaces a pin only with --update: %j", async (files, code) => {
  const file = draft();
  await pin(file);
  const pinned = readText(file);
  change(file, files);
  expect((await pin(file)).codes).toEqual([code]);
  expect(readText(file)).toBe(pinned);
  expect((await pin(file, { update: true })).json.written).toBe(true);
  expect((await pin(file, { check: true })).codes).toEqual([]);
});

test.each([
  [{ "data/reads.txt": FILES["data/truth.vcf"] }, "truth_alias"],
  [
    { "data/reads.txt": `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256("")}\nsize 1\n` },
    "lfs_pointer",
  ],
  [{ "tools/caller": "#!/bin/sh\n" }, "version_mismatch"],
])("leaves the plan alone when it cannot be pinned: %j", async (files, code) => {
  const file = draft(() => {}, files);
  const before = readText(file);
  expect((await pin(file)).codes).toEqual([code]);
  expect(readText(file)).toBe(before);
});

describe("a host tool's runtime", () => {
  test("is its environment, and the Python that a virtual environment borrows from", () => {
    const root = tempFolder({ "conda/conda-meta/history": "", "conda/bin/python3": "", "venv/bin/python": "" });
    writeFiles(root, {
      "venv/pyvenv.cfg": `home = ${root}/conda/bin\n`,
      "scripts/call": `#!${root}/venv/bin/python\n`,
    });
    expect(discoverRuntime(join(root, "scripts/call"), join(root, "plans"))).toEqual([
      join(root, "venv"),
      join(root, "conda"),
    ]);
  });

  test("never holds the plan, or more of a plain prefix than programs and libraries", () => {
    const root = tempFolder({ "bin/call": "", "lib/libcall.so": "", "documents/secret": "" });
    expect(discoverRuntime(join(root, "bin/call"), root)).toEqual([join(root, "bin"), join(root, "lib")]);
    writeFiles(root, { "conda-meta/history": "" });
    expect(discoverRuntime(join(root, "bin/call"), root)).toEqual([]);
  });

  test("is written into the plan as the executable is", async () => {
    const file = draft((plan) => Object.assign(plan.comparators[0].tool.executable, { path: "env/bin/call" }), {
      "env/conda-meta/history": "",
      "env/bin/call": script("true"),
    });
    await pin(file);
    expect(readJson(file).comparators[0].tool.runtime_dirs).toEqual(["env"]);
  });
});

test("inputs lists what a run needs, and for one caller nothing of the truth's side", async () => {
  const { plan } = project((it) => it.comparators[0].argv.push("${binding:reference_fasta}"));
  expect((await start(["inputs", plan, "--only", "copy"])).stdout).toBe("data/reads.txt\ndata/ref.fa\ntools/caller");
  expect((await call("inputs", { plan })).json.files.map(({ path }) => path).sort()).toEqual(Object.keys(FILES).sort());
  expect((await call("inputs", { plan, only: "other" })).codes).toEqual(["comparator_unknown"]);
});

test("respells a hash in capitals, and keeps one that is another file's", async () => {
  const spelt = (text) => draft((plan) => Object.assign(plan.inputs.truth, { sha256: sha256(text).toUpperCase() }));
  const right = spelt(FILES["data/truth.vcf"]);
  expect((await pin(right)).codes).toEqual([]);
  expect(readJson(right).inputs.truth.sha256).toBe(sha256(FILES["data/truth.vcf"]));
  expect((await pin(spelt("the published truth"))).codes).toEqual(["hash_mismatch"]);
});

describe("a bare program name", () => {
  const bare = (plan) => Object.assign(plan.comparators[0].tool.executable, { path: "my-caller" });
  const pinWith = (file, PATH) => call("pin", { file, isolation: "none" }, testHost({ env: { PATH } }));
  const executable = (file) => readJson(file).comparators[0].tool.executable;

  test("becomes the first program of that name on PATH, or stays when the file is beside the plan", async () => {
    const bins = [
      { "my-caller": "not a program" },
      { "my-caller": script("first") },
      { "my-caller": script("second") },
    ];
    const folders = bins.map((files) => tempFolder(files));
    const [far, near] = [draft(bare), draft(bare, { "my-caller": script("beside") })];
    for (const file of [far, near]) expect((await pinWith(file, folders.join(":"))).codes).toEqual([]);
    expect(executable(far)).toEqual({ path: join(folders[1], "my-caller"), sha256: sha256(script("first")) });
    expect(executable(near)).toEqual({ path: "my-caller", sha256: sha256(script("beside")) });
  });

  test("that is nowhere is named", async () => {
    const { problems } = await pinWith(draft(bare), tempFolder());
    expect(problems).toMatchObject([{ code: "input_missing", message: expect.stringContaining("nor on PATH") }]);
  });
});

describe("several files", () => {
  test("are each pinned, though one is broken", async () => {
    const files = [draft(), draft((plan) => delete plan.run_id), draft()];
    const { json, exitCode } = await pin(files);
    expect([exitCode, json.problems.map(({ file }) => file)]).toEqual([2, [files[1]]]);
    expect(json.files).toMatchObject([files[0], files[2]].map((file) => ({ file, written: true })));
  });

  test("are found below a folder, where evidence and other JSON are left alone", async () => {
    const plan = { ...draftPlan(), reference_contigs: undefined };
    const under = (folder, files) => Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]);
    const root = tempFolder(
      Object.fromEntries([
        ...under("plans", { ...FILES, "a.json": plan, "b.json": plan, "inputs.json": { schema: "other" } }),
        ...under("run", { ...FILES, "plan.json": plan, "external-validation.manifest.json": {} }),
      ]),
    );
    const { json } = await pin(root);
    expect(json.files.map(({ file }) => file)).toEqual(["a", "b"].map((name) => join(root, `plans/${name}.json`)));
    expect((await pin(join(root, "run"))).codes).toEqual(["usage"]);
  });
});
