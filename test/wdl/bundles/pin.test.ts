import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readBundle } from "../../../src/wdl/bundles/folder.ts";
import { call } from "../../support/commands.ts";
import { readText, tempFolder, writeFiles } from "../../support/files.ts";

const draft = (files = []) =>
  tempFolder({
    "bundle.json": { schema: "benchlock.bundle.v1", id: "x", version: "1.0.0", entrypoint: "main.wdl", files },
    "main.wdl": 'version 1.0\nimport "lib/a.wdl"\n',
    "lib/a.wdl": 'version 1.0\nimport "../b.wdl"\n',
    "b.wdl": "version 1.0\n",
    LICENSE: "text",
    "stray.wdl": "",
  });

test("pinning lists the entrypoint's imports beside the files that were named", async () => {
  const file = draft([{ path: "LICENSE" }]);
  expect((await call("pin", { file, check: true })).codes).toEqual(Array(4).fill("pin_missing"));
  expect((await call("pin", { file })).json).toMatchObject({ ok: true, written: true });
  expect([...readBundle(file).files.keys()]).toEqual(["LICENSE", "main.wdl", "lib/a.wdl", "b.wdl"]);
  expect((await call("pin", { file, check: true })).ok).toBe(true);
});

test("a pin is replaced only on request", async () => {
  const file = draft();
  await call("pin", { file });
  const before = readText(file, "bundle.json");
  writeFiles(file, { "b.wdl": "version 1.1\n" });
  expect((await call("pin", { file })).codes).toEqual(["bundle_file_changed"]);
  expect(readText(file, "bundle.json")).toBe(before);
  await call("pin", { file, update: true });
  expect(String(readBundle(file).files.get("b.wdl"))).toBe("version 1.1\n");
});

test("an import that leads nowhere is reported at its line, and an absent file by its name", async () => {
  const file = draft();
  rmSync(join(file, "b.wdl"));
  expect((await call("pin", { file })).problems).toMatchObject([{ code: "bundle_file_unlisted", line: 2 }]);
  expect((await call("pin", { file: draft([{ path: "absent" }]) })).codes).toEqual(["bundle_file_missing"]);
});
