import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { discoverRuntime } from "../../src/comparison/tools/runtime-discovery.ts";
import { sha256 } from "../../src/core/digest.ts";
import { start } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import { readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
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
