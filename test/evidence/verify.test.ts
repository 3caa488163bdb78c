import { randomBytes } from "node:crypto";
import { appendFileSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sha256 } from "../../src/core/digest.ts";
import { problemsOf } from "../../src/core/errors.ts";
import { EvidenceFolder } from "../../src/evidence/folder.ts";
import { formatWithheld } from "../../src/evidence/manifest.ts";
import { benchlock } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import { readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
import { testHost } from "../support/host.ts";

const FIELDS = {
  kind: "wdl-test",
  plan_digest: `sha256:${sha256("plan")}`,
  status: "DONE",
  os_sandbox_established: false,
};

async function evidence(restricted = { "calls/a.vcf": "calls", "logs/a.log": "log" }) {
  const folder = new EvidenceFolder(testHost(), join(tempFolder(), "out"));
  folder.write("plan.json", "{}", "open");
  for (const [path, data] of Object.entries(restricted)) folder.write(path, data, "restricted");
  return (await folder.finish([], () => FIELDS)).evidence;
}

const verify = ({ root }, input) => call("verify", { dir: root, ...input });

test("tells changed, missing and unexpected files apart, all at once", async () => {
  const made = await evidence();
  expect((await verify(made)).json).toMatchObject({
    ok: true,
    status: "VERIFIED",
    whole: true,
    manifest_digest: made.digest,
  });
  writeFiles(made.root, { "calls/a.vcf": "CALLS", "calls/b.vcf": "" });
  rmSync(join(made.root, "logs/a.log"));
  const { exitCode, problems } = await verify(made);
  expect(exitCode).toBe(1);
  expect(problems.map(({ code, file }) => [code, file.slice(made.root.length + 1)])).toEqual([
    ["evidence_changed", "calls/a.vcf"],
    ["evidence_missing", "logs/a.log"],
    ["evidence_unexpected", "calls/b.vcf"],
  ]);
});

const linkInPlace = (path) => (root) => {
  renameSync(join(root, path), join(root, "../moved"));
  symlinkSync(join(root, "../moved"), join(root, path));
};

test.each([
  ["a file swapped for a link to the same bytes", linkInPlace("calls/a.vcf"), "evidence_changed"],
  ["a folder swapped for a link", linkInPlace("calls"), "evidence_missing"],
  ["a manifest swapped for a link", linkInPlace("manifest.json"), "manifest_missing"],
  ["a name that is not UTF-8", (root) => mkdirSync(Buffer.from(`${root}/caf\xe9`, "latin1")), "evidence_unexpected"],
  ["an empty folder", (root) => mkdirSync(join(root, "empty")), "evidence_unexpected"],
  ["an edited SHA256SUMS", (root) => appendFileSync(join(root, "SHA256SUMS"), "\n"), "evidence_changed"],
  ["no SHA256SUMS", (root) => rmSync(join(root, "SHA256SUMS")), "evidence_missing"],
  [
    "a reformatted manifest",
    (root) => writeFiles(root, { "manifest.json": readJson(root, "manifest.json") }),
    "manifest_invalid",
  ],
  [
    "an edited claim",
    (root) => writeFiles(root, { "manifest.json": readText(root, "manifest.json").replace("DONE", "GOOD") }),
    "evidence_changed",
  ],
  [
    "a manifest that points outside",
    (root) => writeFiles(root, { "manifest.json": readText(root, "manifest.json").replace("calls/", "../") }),
    "manifest_invalid",
  ],
  ["no manifest", (root) => rmSync(join(root, "manifest.json")), "manifest_missing"],
])("fails on %s", async (_, damage, code) => {
  const made = await evidence();
  damage(made.root);
  expect(await verify(made)).toMatchObject({ exitCode: 1, codes: expect.arrayContaining([code]) });
});

test("a folder that was rewritten as a whole is caught by the expected digest", async () => {
  const [real, forged] = [await evidence(), await evidence({ "calls/a.vcf": "better calls" })];
  expect((await verify(real, { expect: real.digest })).codes).toEqual([]);
  expect((await verify(forged, { expect: real.digest })).codes).toEqual(["manifest_unexpected"]);
});

test("large files are hashed on threads, with the same verdict", async () => {
  const made = await evidence(Object.fromEntries(["a", "b", "c"].map((name) => [name, randomBytes(5 << 20)])));
  expect((await benchlock(["verify", made.root])).codes).toEqual([]);
  writeFileSync(join(made.root, "b"), "x", { flag: "r+" });
  appendFileSync(join(made.root, "b"), "x");
  expect((await benchlock(["verify", made.root])).codes).toEqual(["evidence_changed"]);
});

test("a file that changes after it was recorded turns the run into a failure", async () => {
  const folder = new EvidenceFolder(testHost(), join(tempFolder(), "out"));
  folder.write("a", "first", "open");
  writeFileSync(join(folder.root, "a"), "other");
  const { evidence: made } = await folder.finish([], () => FIELDS);
  expect(readJson(made.root, "manifest.json")).toMatchObject({
    succeeded: false,
    problems: [{ code: "evidence_changed" }],
  });
});

describe("a copy without its restricted files", () => {
  async function stripped() {
    const made = await evidence();
    for (const folder of ["calls", "logs"]) rmSync(join(made.root, folder), { recursive: true });
    return made;
  }

  test("has simply lost them, unless it is marked as partial", async () => {
    expect((await verify(await stripped())).codes).toEqual(["evidence_missing", "evidence_missing"]);
  });

  test("is partial and never whole, and what it does hold is checked", async () => {
    const made = await stripped();
    writeFiles(made.root, { WITHHELD: formatWithheld(made.manifest) });
    expect((await verify(made)).json).toMatchObject({
      ok: true,
      status: "PARTIAL",
      whole: false,
      withheld: ["calls/a.vcf", "logs/a.log"],
    });
    expect((await verify(made, { whole: true })).codes).toEqual(["evidence_partial"]);
    writeFiles(made.root, { "plan.json": "[]", "calls/a.vcf": "forged" });
    expect((await verify(made)).codes).toEqual(["evidence_changed", "evidence_unexpected"]);
  });
});

test("no system error or unforeseen error puts a host path in the manifest", async () => {
  const secret = join(tempFolder(), "patient-17");
  const refused = await stat(secret + "x".repeat(300)).catch(problemsOf);
  const problems = [...refused, ...problemsOf(new TypeError(`cannot use ${secret}`))];
  const { evidence: made } = await new EvidenceFolder(testHost(), tempFolder()).finish(problems, () => FIELDS);
  expect(made.manifest.problems).toEqual([
    { code: "file_unreadable", message: "The system refused this path (name too long)." },
    { code: "internal_error", message: "Unexpected error." },
  ]);
});

test("says so when an editor saved the manifest with a byte-order mark and a line end", async () => {
  const made = await evidence();
  writeFiles(made.root, { "manifest.json": `\ufeff${readText(made.root, "manifest.json")}\r\n` });
  expect((await verify(made)).problems).toMatchObject([
    { code: "manifest_invalid", message: expect.stringContaining("byte-order mark") },
  ]);
});
