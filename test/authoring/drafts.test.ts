import { chmodSync, mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createDraft, updateDraft } from "../../src/authoring/drafts/drafts.ts";
import { ownerFolder, Store } from "../../src/authoring/store.ts";
import { BROKEN, basedOn, VALID, workshop } from "../support/authoring.ts";
import { benchlock, succeed } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import { ROOT, readText, tempFolder } from "../support/files.ts";
import { codesFrom } from "../support/host.ts";
import { describeWith } from "../support/tools.ts";

const files = (text) => ({ files: { "main.wdl": text } });

describe("the store", () => {
  it("is off until a root is named, by a setting or by --store", async () => {
    const { run, from, store } = workshop({ "benchlock.json": {} });
    expect((await run("draft create", { from })).codes).toEqual(["root_not_configured"]);
    expect((await run("draft create", { from, store })).json).toMatchObject({ ok: true, revision: 1 });
  });

  it("refuses a root that others may write to", async () => {
    const { run, from, store } = workshop();
    expect((await run("draft create", { from })).ok).toBe(true);
    chmodSync(store, 0o770);
    expect((await run("draft create", { from })).codes).toEqual(["root_not_private"]);
  });

  it.each([
    ["the root is swapped", "", (path) => mkdirSync(path, { mode: 0o700 })],
    ["a folder in it becomes a link", "owners", (path) => symlinkSync(`${path}.old`, path)],
  ])("commits nothing once %s", async (_, part, replace) => {
    const store = new Store(workshop().store, "tests");
    const draft = updateDraft(store, createDraft(store, files(BROKEN), {}), files(VALID));
    const path = join(store.root.path, part);
    renameSync(path, `${path}.old`);
    replace(path);
    expect(draft.revision).toBe(2);
    expect(await codesFrom(() => createDraft(store, files(VALID), {}))).toEqual(["root_replaced"]);
  });

  it("answers for another owner's draft exactly as for none", async () => {
    const { run, from } = workshop();
    const { json: draft } = await run("draft create", { from, owner: "a" });
    const none = await run("draft show", { draft_id: `draft-${"0".repeat(20)}`, owner: "b" });
    expect(none.codes).toEqual(["draft_not_found"]);
    expect((await run("draft show", { draft_id: draft.draft_id, owner: "b" })).json).toEqual(none.json);
    expect((await run("draft update", { ...basedOn(draft), from, owner: "b" })).json).toEqual(none.json);
    const sideways = `../../${ownerFolder("a")}/drafts/${draft.draft_id}`;
    expect((await run("draft show", { draft_id: sideways, owner: "b" })).json).toEqual(none.json);
    expect((await run("draft list", { owner: "b" })).json.drafts).toEqual([]);
    expect((await run("draft list", { owner: "a" })).json.drafts).toHaveLength(1);
  });

  it("notices an edited revision, and still lists the other drafts", async () => {
    const { run, from, store } = workshop();
    const { draft_id } = (await run("draft create", { from })).json;
    await run("draft create", { from });
    const file = join(store, "owners", ownerFolder("tests"), "drafts", draft_id, "1.json");
    writeFileSync(file, readText(file).replace("wc -l", "wc -c"));
    expect((await run("draft show", { draft_id })).codes).toEqual(["record_corrupt"]);
    expect(await run("draft list")).toMatchObject({ codes: ["record_corrupt"], json: { drafts: [{ revision: 1 }] } });
  });
});

describe("revisions", () => {
  it("keeps each one whole, and takes an update only on both revision and digest", async () => {
    const { run, from } = workshop({ "wdl/lib/a.wdl": "version 1.0\n" });
    const { json: first } = await run("draft create", { from });
    const change = { ...files(VALID), remove: ["lib/a.wdl"] };
    for (const wrong of [{ expect_revision: 2 }, { expect_digest: `sha256:${"0".repeat(64)}` }])
      expect(await run("draft update", { ...basedOn(first), ...change, ...wrong })).toMatchObject({
        exitCode: 1,
        codes: ["draft_conflict"],
      });
    expect((await run("draft update", { ...basedOn(first), ...change })).json.revision).toBe(2);
    expect((await run("draft update", { ...basedOn(first), from })).codes).toEqual(["draft_conflict"]);
    const show = async (input) => (await run("draft show", { draft_id: first.draft_id, sources: true, ...input })).json;
    expect((await show({ revision: 1 })).sources).toEqual({ "main.wdl": BROKEN, "lib/a.wdl": "version 1.0\n" });
    expect((await show({})).sources).toEqual({ "main.wdl": VALID });
    expect((await show({ revision: 3 })).problems[0].code).toBe("draft_revision_missing");
    expect((await show({ expect_digest: first.content_digest })).problems[0].code).toBe("draft_conflict");
  });

  it("takes a named file out of the folder that replaces the content", async () => {
    const { run, from } = workshop({ "wdl/old.wdl": "version 1.0\n" });
    const { json: first } = await run("draft create", { from });
    const update = (remove) => run("draft update", { ...basedOn(first), from, remove });
    expect((await update(["absent.wdl"])).codes).toEqual(["draft_file_missing"]);
    expect((await update(["old.wdl"])).json).toMatchObject({ revision: 2, files: [{ path: "main.wdl" }] });
  });

  it("lets exactly one of 20 processes update a revision", async () => {
    const { cwd } = workshop();
    const { draft_id, content_digest } = await succeed(["draft", "create", "--from", "wdl"], { cwd });
    const update = ["draft", "update", draft_id, "--expect-revision", "1", "--expect-digest", content_digest];
    const results = await Promise.all(
      Array.from({ length: 20 }, (_, n) =>
        benchlock([...update, "--from", tempFolder({ "main.wdl": `${VALID}# ${n}\n` })], { cwd }),
      ),
    );
    const winner = results.findIndex(({ exitCode }) => exitCode === 0);
    expect(results.flatMap(({ codes }) => codes)).toEqual(Array(19).fill("draft_conflict"));
    expect(await succeed(["draft", "show", draft_id, "--sources"], { cwd })).toMatchObject({
      revision: 2,
      content_digest: results[winner].json.content_digest,
      sources: { "main.wdl": `${VALID}# ${winner}\n` },
    });
  });
});

describe("a draft's files", () => {
  it("leaves out what is not WDL, and reads a byte-order mark as nothing", async () => {
    const { run, from } = workshop({
      "wdl/main.wdl": `\ufeff${VALID}`,
      "wdl/.env": "x",
      "wdl/inputs.json": {},
      "wdl/.git/a.wdl": "",
    });
    const { json } = await run("draft create", { from });
    expect(json.content_digest).toBe((await run("draft create", files(VALID))).json.content_digest);
  });

  it("refuses a link and text that is not UTF-8, both at once", async () => {
    const { run, from, config } = workshop({ "wdl/latin.wdl": Buffer.from([0xe9, 0x0a]) });
    symlinkSync(config, join(from, "link.wdl"));
    expect((await run("draft create", { from })).codes).toEqual(["text_encoding", "bundle_symlink"]);
  });

  it.each(["../a.wdl", "/a.wdl", "a\\b.wdl", ".git/config", "Main.wdl", "bundle.json", "main.wdl/a.wdl"])(
    "refuses the path %s",
    async (path) => {
      const { run } = workshop();
      expect((await run("draft create", { files: { "main.wdl": VALID, [path]: VALID } })).codes).toEqual([
        "draft_bad_file",
      ]);
      expect((await run("draft list")).json.drafts).toEqual([]);
    },
  );

  it("finds the entrypoint, or asks for it", async () => {
    const { run } = workshop();
    const top = 'version 1.0\nimport "b.wdl"\nworkflow top {}\n';
    expect((await run("draft create", { files: { "z.wdl": top, "b.wdl": VALID } })).json.entrypoint).toBe("z.wdl");
    const two = { files: { "a.wdl": VALID, "b.wdl": VALID } };
    expect((await run("draft create", two)).codes).toEqual(["draft_entry_unclear"]);
    expect((await run("draft create", { ...two, entrypoint: "b.wdl" })).json.entrypoint).toBe("b.wdl");
    expect((await run("draft create", { files: { "notes.md": "" } })).codes).toEqual(["draft_no_wdl"]);
    expect((await run("draft create", files("x".repeat(3e6)))).codes).toEqual(["draft_too_large"]);
  });

  it("exports a draft of a bundle as the very same bundle, and installs nothing", async () => {
    const { run, cwd, store } = workshop();
    const { draft_id } = (await run("draft create", { from: join(ROOT, "bundles/bam-qc/1.0.0") })).json;
    const out = join(cwd, "out");
    const { json } = await run("draft export", { draft_id, out, id: "bam-qc", version: "1.0.0" });
    expect(json.digest).toBe((await call("bundle show", { bundle: "bam-qc@1.0.0" })).json.digest);
    expect((await call("bundle show", { bundle: out })).json).toMatchObject({
      digest: json.digest,
      allowlisted: false,
    });
    expect(readdirSync(store)).toEqual(["owners"]);
    expect((await run("draft export", { draft_id, out })).codes).toEqual(["output_not_empty"]);
  });
});

describeWith(["miniwdl"], "validation", () => {
  it("checks loosely only when a flag or the settings say so, and keeps that with the draft", async () => {
    const { run, cwd } = workshop({ "loose.json": { store_root: "store", quant_check: false } });
    const loose = files(VALID.replace("File text", "File? text"));
    const valid = async (input) => {
      const { draft_id, name } = (await run("draft create", { ...loose, ...input })).json;
      return [name, (await run("draft validate", { draft_id })).json.valid];
    };
    expect(await valid({})).toEqual(["count_lines", false]);
    expect(await valid({ no_quant_check: true })).toEqual(["count_lines", true]);
    expect(await valid({ config: join(cwd, "loose.json"), name: "old" })).toEqual(["old", true]);
  });

  it("judges and draws the revision that is named", async () => {
    const { run, from } = workshop();
    const { json: first } = await run("draft create", { from });
    await run("draft update", { ...basedOn(first), ...files(VALID) });
    const { draft_id } = first;
    expect((await run("draft validate", { draft_id, revision: 1 })).json).toMatchObject({
      valid: false,
      content_digest: first.content_digest,
      problems: [{ code: "wdl_syntax", file: "main.wdl", line: 7 }],
    });
    expect((await run("draft validate", { draft_id })).json).toMatchObject({ ok: true, valid: true, revision: 2 });
    expect((await run("draft graph", { draft_id, revision: 1 })).json).toMatchObject({ complete: false, revision: 1 });
    const { nodes } = (await run("draft graph", { draft_id })).json;
    expect(nodes.map(({ kind }) => kind)).toEqual(["input", "call", "output"]);
  });
});
