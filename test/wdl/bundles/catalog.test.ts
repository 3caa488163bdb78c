import { cpSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { sha256 } from "../../../src/core/digest.ts";
import { makeBundle } from "../../../src/wdl/bundles/bundle.ts";
import { writeBundle } from "../../../src/wdl/bundles/folder.ts";
import { call } from "../../support/commands.ts";
import { ROOT, tempFolder, writeFiles } from "../../support/files.ts";

const bundleOf = (name, text = "version 1.0\n") => {
  const [id, version] = name.split("@");
  return makeBundle({ id, version, entrypoint: "main.wdl" }, [["main.wdl", text]]);
};

function site(settings = { store_root: "store" }) {
  const folder = tempFolder({ "benchlock.json": settings });
  const run = (name, input) => call(`bundle ${name}`, { config: join(folder, "benchlock.json"), ...input });
  const put = (bundle, at = join(tempFolder(), "bundle")) => {
    writeBundle(bundle, at);
    return at;
  };
  const names = async (input) => (await run("list", input)).json.bundles.map(({ name }) => name);
  return { folder, run, put, names };
}

describe("the catalog", () => {
  test("holds the starters, of which only two may run", async () => {
    const { json } = await site().run("list");
    expect(json.bundles.map(({ name, allowlisted }) => [name, allowlisted])).toEqual([
      ["bam-qc@1.0.0", false],
      ["fastq-qc@1.0.0", false],
      ["fastq-qc@1.1.0", true],
      ["fastq-qc@1.2.0", true],
    ]);
  });

  test("is searched by every word, in any case", async () => {
    expect(await site().names({ words: ["FASTQC", "summaries"] })).toEqual(["fastq-qc@1.2.0"]);
  });

  test("orders versions as numbers", async () => {
    const { run, put, names } = site();
    for (const version of ["1.10.0", "1.9.0", "1.10.0-rc.1"])
      await run("install", { bundle: put(bundleOf(`x@${version}`)) });
    expect(await names({ words: ["installed:"] })).toEqual(["x@1.9.0", "x@1.10.0-rc.1", "x@1.10.0"]);
  });

  test("names the versions that there are of a bundle", async () => {
    const { problems } = await site().run("show", { bundle: "fastq-qc@9.0.0" });
    expect(problems).toMatchObject([{ code: "bundle_not_found", hint: "Its versions are 1.0.0, 1.1.0, 1.2.0." }]);
  });
});

describe("installing", () => {
  test("is off until the settings name a store", async () => {
    const { run, put } = site({});
    expect((await run("install", { bundle: put(bundleOf("x@1.0.0")) })).codes).toEqual(["root_not_configured"]);
  });

  test("keeps a copy that may not run, and is the same the second time", async () => {
    const { run, put } = site();
    const bundle = put(bundleOf("x@1.0.0"));
    expect((await run("install", { bundle })).json).toMatchObject({ added: true, allowlisted: false });
    expect((await run("install", { bundle })).json).toMatchObject({ ok: true, added: false });
    rmSync(bundle, { recursive: true });
    expect((await run("show", { bundle: "x@1.0.0", sources: true })).json).toMatchObject({
      origin: "installed",
      digest: bundleOf("x@1.0.0").digest,
      sources: { "main.wdl": "version 1.0\n" },
    });
  });

  test.each(["x@1.0.0", "fastq-qc@1.2.0"])("never replaces %s", async (name) => {
    const { run, put } = site();
    await run("install", { bundle: put(bundleOf("x@1.0.0")) });
    const before = await run("show", { bundle: name });
    expect((await run("install", { bundle: put(bundleOf(name, "version 1.1\n")) })).codes).toEqual(["bundle_conflict"]);
    expect((await run("show", { bundle: name })).json).toEqual(before.json);
  });

  test("stores nothing when the digest is not the expected one", async () => {
    const { folder, run, put } = site();
    const bundle = put(bundleOf("x@1.0.0"));
    expect((await run("install", { bundle, expect: bundleOf("y@1.0.0").digest })).codes).toEqual(["bundle_unexpected"]);
    expect(existsSync(join(folder, "store"))).toBe(false);
    expect((await run("install", { bundle, expect: bundleOf("x@1.0.0").digest })).ok).toBe(true);
  });

  test("a bundle that was pinned afresh in the store is reported, and hides no other", async () => {
    const { folder, run, put } = site();
    await run("install", { bundle: put(bundleOf("x@1.0.0")) });
    cpSync(put(bundleOf("x@1.0.0", "version 1.1\n")), join(folder, "store/bundles/x/1.0.0"), { recursive: true });
    const { codes, json } = await run("list");
    expect(codes).toEqual(["bundle_altered"]);
    expect(json.bundles).toHaveLength(4);
  });

  test("finds a bundle by name in a folder of them", async () => {
    const { run, put, names } = site();
    const from = tempFolder();
    for (const name of ["a@1.0.0", "b@1.0.0"]) put(bundleOf(name), join(from, "deep", name));
    expect(await names({ from })).toEqual(["a@1.0.0", "b@1.0.0"]);
    expect((await run("install", { bundle: "b@1.0.0", from })).json).toMatchObject({ name: "b@1.0.0", added: true });
    expect((await run("install", { bundle: "c@1.0.0", from })).codes).toEqual(["bundle_not_found"]);
  });
});

describe("a Git snapshot", () => {
  async function commit(folder) {
    const git = (...args) =>
      execa("git", ["-c", "user.name=t", "-c", "user.email=t@invalid", ...args], { cwd: folder });
    for (const args of [["init"], ["add", "."], ["commit", "--message", "Add"]]) await git(...args);
    return (await git("rev-parse", "HEAD")).stdout;
  }

  test("gives the commit's bytes, whatever the working tree holds", async () => {
    const { run, put, names } = site();
    const repository = tempFolder({ empty: "" });
    const bundle = put(bundleOf("x@1.0.0"), join(repository, "wörk flows/x"));
    cpSync(join(ROOT, "bundles/bam-qc"), join(repository, "bam"), { recursive: true });
    const revision = await commit(repository);
    writeFiles(bundle, { "main.wdl": "edited" });
    expect(await names({ from: repository, revision })).toEqual(["bam-qc@1.0.0", "x@1.0.0"]);
    expect((await run("install", { bundle })).codes).toEqual(["bundle_file_changed"]);
    expect((await run("install", { bundle, revision })).json.digest).toBe(bundleOf("x@1.0.0").digest);
    expect((await run("show", { bundle: "x@1.0.0" })).json.installed_from).toMatchObject({ provider: "git", revision });
  });

  test("needs a whole commit hash that the clone has, and refuses a committed link", async () => {
    const { run, put } = site();
    const bundle = put(bundleOf("x@1.0.0", "target"));
    rmSync(join(bundle, "main.wdl"));
    symlinkSync("target", join(bundle, "main.wdl"));
    const revision = await commit(bundle);
    expect((await run("install", { bundle, revision: "main" })).codes).toEqual(["usage"]);
    expect((await run("install", { bundle, revision: "0".repeat(40) })).codes).toEqual(["snapshot_revision"]);
    expect((await run("install", { bundle, revision })).codes).toEqual(["bundle_symlink"]);
  });
});

describe("a TRS snapshot", () => {
  const text = "version 1.0\n";
  const url = "https://registry.example/ga4gh/trs/v2/tools/%23workflow%2Fgithub.com%2Flab%2FGermline/versions/v2.1.0";
  const snapshot = ({ name = "v2.1.0", content = text, checksum = { type: "sha-256", checksum: sha256(text) } }) =>
    tempFolder({
      "trs-version.json": { id: `#workflow/github.com/lab/Germline:${name}`, name, url, verified: false },
      "trs-files.json": [
        { path: "/wdl/main.wdl", file_type: "PRIMARY_DESCRIPTOR", checksum },
        { path: "inputs.json", file_type: "TEST_FILE" },
      ],
      "wdl/main.wdl": content,
    });

  test.each([
    ["v2.1.0", "germline@2.1.0"],
    ["feature/New_thing", "germline@0.0.0-feature-new-thing"],
  ])("of version %s installs as %s", async (name, bundle) => {
    const { run } = site();
    expect((await run("install", { bundle: snapshot({ name }) })).json.name).toBe(bundle);
    expect((await run("show", { bundle })).json.installed_from).toMatchObject({ provider: "trs", revision: url });
  });

  test.each([
    [{ content: "edited" }, "bundle_file_changed"],
    [{ checksum: null }, "snapshot_incomplete"],
  ])("with %j is refused", async (fault, code) => {
    expect((await site().run("install", { bundle: snapshot(fault) })).codes).toEqual([code]);
  });

  describe("of a workflow in a subfolder, as Dockstore lists it", () => {
    const main = 'version 1.0\nimport "../tasks/x.wdl"\n';
    const file = (path, absolute, file_type, content) => ({
      path,
      dockstore_absolute_path: absolute,
      file_type,
      checksum: { type: "sha-256", checksum: sha256(content) },
    });
    const settings = file("../.dockstore.yml", "/.dockstore.yml", "OTHER", "");
    async function install(listed, files) {
      const { run } = site();
      const answers = { "trs-version.json": { id: "x:v2.1.0", url }, "trs-files.json": [settings, ...listed] };
      const { codes } = await run("install", { bundle: tempFolder({ ...answers, ...files }) });
      return codes.length > 0
        ? codes
        : (await run("show", { bundle: "germline@2.1.0" })).json.manifest.files.map(({ path }) => path);
    }

    test("keeps its repository's layout when it imports from beside its folder", async () => {
      const listed = (absolute) => [
        file("../tasks/x.wdl", absolute, "SECONDARY_DESCRIPTOR", text),
        file("main.wdl", "/wdl/main.wdl", "PRIMARY_DESCRIPTOR", main),
      ];
      const files = { "wdl/main.wdl": main, "tasks/x.wdl": text };
      expect(await install(listed("/tasks/x.wdl"), files)).toEqual(["tasks/x.wdl", "wdl/main.wdl"]);
      expect(await install(listed("/tasks/x.wdl"), { ...files, "tasks/x.wdl": "" })).toEqual(["bundle_file_changed"]);
      for (const unplaced of [undefined, "/../tasks/x.wdl"])
        expect(await install(listed(unplaced), files)).toEqual(["snapshot_incomplete"]);
    });

    test.each(["main.wdl", "wdl/main.wdl"])("is otherwise the same bundle, when saved as %s", async (saved) => {
      const listed = [file("main.wdl", "/wdl/main.wdl", "PRIMARY_DESCRIPTOR", text)];
      expect(await install(listed, { [saved]: text })).toEqual(["main.wdl"]);
    });
  });
});
