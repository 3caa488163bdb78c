import { renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeBundle } from "../../../src/wdl/bundles/bundle.ts";
import { readBundle, writeBundle } from "../../../src/wdl/bundles/folder.ts";
import { readJson, tempFolder, writeFiles } from "../../support/files.ts";
import { codesFrom, problemsFrom } from "../../support/host.ts";

const metadata = { id: "demo", version: "1.0.0", entrypoint: "main.wdl" };
const sources = { "main.wdl": 'version 1.0\nimport "lib/tasks.wdl" as t\n', "lib/tasks.wdl": "version 1.0\n" };
const make = (files = sources, extra = {}) => makeBundle({ ...metadata, ...extra }, Object.entries(files));

function written() {
  const folder = tempFolder();
  writeBundle(make(), folder);
  return folder;
}

test("a written bundle reads back with its bytes and digest, whatever else lies in the folder", () => {
  const bundle = readBundle(writeFiles(written(), { "notes.txt": "unlisted" }));
  expect(bundle.digest).toBe(make().digest);
  expect(Object.fromEntries([...bundle.files].map(([path, bytes]) => [path, String(bytes)]))).toEqual(sources);
});

test("the digest covers files and metadata, and not the manifest's layout", () => {
  const folder = written();
  const respelled = JSON.stringify({ $schema: "x", ...readJson(folder, "bundle.json") }, null, 8);
  writeFiles(folder, { "bundle.json": `\ufeff${respelled.replaceAll("\n", "\r\n")}` });
  expect(readBundle(folder).digest).toBe(make().digest);
  expect(make({ ...sources, "lib/tasks.wdl": "version 1.1\n" }).digest).not.toBe(make().digest);
  expect(make(sources, { description: "Other" }).digest).not.toBe(make().digest);
});

test("changed and missing files are reported together", async () => {
  const folder = writeFiles(written(), { "main.wdl": "version 1.1\n" });
  rmSync(join(folder, "lib/tasks.wdl"));
  expect(await codesFrom(() => readBundle(folder))).toEqual(["bundle_file_missing", "bundle_file_changed"]);
});

test("a checkout that changed line ends is named as the cause", async () => {
  const folder = writeFiles(written(), { "lib/tasks.wdl": "version 1.0\r\n" });
  expect((await problemsFrom(() => readBundle(folder)))[0].hint).toContain("CRLF");
});

test.each(["main.wdl", "lib", "bundle.json"])("%s may not be a link, even to the right bytes", async (path) => {
  const folder = written();
  renameSync(join(folder, path), join(folder, "moved"));
  symlinkSync("moved", join(folder, path));
  expect(await codesFrom(() => readBundle(folder))).toEqual(["bundle_symlink"]);
});

test.each(["other.wdl", "../main.wdl", "/lib/tasks.wdl", "https://example.org/a.wdl"])(
  "the import %s must be mapped to a listed file",
  async (uri) => {
    const files = { ...sources, "main.wdl": `version 1.0\r\nimport "${uri}"\r\n` };
    expect(await problemsFrom(() => make(files))).toMatchObject([{ code: "bundle_file_unlisted", line: 2 }]);
    expect(await codesFrom(() => make(files, { imports: { [uri]: "lib/tasks.wdl" } }))).toEqual([]);
  },
);

test.each([
  ["a path that leaves the folder", { "../x": "" }, "invalid_value"],
  ["names that differ only in case", { "Main.wdl": "" }, "bundle_file_repeated"],
  ["its own manifest", { "bundle.json": "" }, "bundle_file_repeated"],
  ["a file over the limit", { big: Buffer.alloc(2 ** 21 + 1) }, "invalid_value"],
  ["too many bytes", Object.fromEntries([..."abcdefgh"].map((it) => [it, Buffer.alloc(2 ** 21)])), "bundle_too_large"],
])("a bundle cannot hold %s", async (_, files, code) => {
  expect(await codesFrom(() => make({ ...sources, ...files }))).toEqual([code]);
});

test("writing never replaces what a folder holds", async () => {
  expect(await codesFrom(() => writeBundle(make(), tempFolder({ mine: "" })))).toEqual(["output_not_empty"]);
});
