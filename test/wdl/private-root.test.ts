import { chmodSync, chownSync, mkdirSync, renameSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openPrivateRoot } from "../../src/wdl/private-root.ts";
import { tempFolder } from "../support/files.ts";
import { codesFrom } from "../support/host.ts";

const open = (path) => openPrivateRoot(path, "runs root");

test("an absent root is made private", () => {
  const { path } = open(join(tempFolder(), "a/runs"));
  expect(statSync(path).mode & 0o777).toBe(0o700);
});

test.each([
  [0o755, []],
  [0o775, ["root_not_private"]],
  [0o1777, ["root_not_private"]],
])("a root of mode %i gives %j", async (mode, codes) => {
  const root = tempFolder();
  chmodSync(root, mode);
  expect(await codesFrom(() => open(root))).toEqual(codes);
});

test("another user's folder is refused", async () => {
  const root = process.getuid() === 0 ? tempFolder() : "/usr";
  if (process.getuid() === 0) chownSync(root, 12345, 12345);
  expect(await codesFrom(() => open(root))).toEqual(["root_not_private"]);
});

test.each([
  [0o777, ["root_replaceable"]],
  [0o1777, []],
])("a folder of mode %i above the root gives %j", async (mode, codes) => {
  const above = tempFolder();
  chmodSync(above, mode);
  expect(await codesFrom(() => open(join(above, "between/runs")))).toEqual(codes);
});

test.each([
  ["another folder", (path) => mkdirSync(path, { mode: 0o700 })],
  ["a link to itself", (path) => symlinkSync(`${path}.moved`, path)],
])("a root that is replaced by %s fails its recheck", async (_, replace) => {
  const root = open(join(tempFolder(), "runs"));
  expect(await codesFrom(root.recheck)).toEqual([]);
  renameSync(root.path, `${root.path}.moved`);
  replace(root.path);
  expect(await codesFrom(root.recheck)).toEqual(["root_replaced"]);
});
