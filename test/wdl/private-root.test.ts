import { chmodSync, chownSync, mkdirSync, renameSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { openPrivateRoot } from "../../src/wdl/private-root.ts";
import { benchlock } from "../support/cli.ts";
import { asOrdinaryUser, ORDINARY_USER } from "../support/engines.ts";
import { tempFolder } from "../support/files.ts";
import { codesFrom } from "../support/host.ts";
import { describeWith } from "../support/tools.ts";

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

describeWith([ORDINARY_USER], "a folder above the root that its group may write to", () => {
  test("is safe when the user has that group to themselves, and only then", async () => {
    const cwd = tempFolder({ "benchlock.json": { runs_root: "runs" } });
    const user = asOrdinaryUser(cwd);
    const codesInGroup = async (gid) => {
      chownSync(cwd, statSync(cwd).uid, gid);
      chmodSync(cwd, 0o775);
      return (await benchlock(["runs", "list"], { cwd, ...user })).codes;
    };
    const own = statSync(cwd).gid;
    const shared = process.getuid() === 0 ? 0 : process.getgroups().find((gid) => gid !== own);
    expect(await codesInGroup(shared)).toEqual(["root_replaceable"]);
    const [name, group] = await Promise.all(
      ["-un", "-gn"].map(async (flag) => (await execa("id", [flag], user)).stdout),
    );
    expect(await codesInGroup(own)).toEqual(name === group ? [] : ["root_replaceable"]);
  });
});
