import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../../src/core/digest.ts";
import { locateInputs } from "../../../src/wdl/runs/input-files.ts";
import { snapshotInputs } from "../../../src/wdl/runs/snapshot.ts";
import { readText, tempFolder, writeFiles } from "../../support/files.ts";
import { codesFrom, testHost } from "../../support/host.ts";

function located(contents, value = Object.keys(contents)) {
  const root = tempFolder(contents);
  const bound = { key: "f", name: "f", value, shape: { kind: "Array", item: { kind: "File" } } };
  return { root, ...locateInputs({ file: join(root, "inputs.json"), locate: () => ({}) }, [bound], [root]) };
}

test("snapshots get safe names, stay beside their neighbours, and never share a name", () => {
  const names = ["a/x y.bam", "b/x.fq", "a/x y.bam.bai", "a/x;y.bam", "a/-$(ü样)'\n.fq"];
  const { staged, files } = located(Object.fromEntries(names.map((name) => [name, ""])), [...names, "a/../b/x.fq"]);
  expect(staged[0].value).toEqual(["0/x_y.bam", "1/x.fq", "0/x_y.bam.bai", "2/x_y.bam", "0/___uu6837___.fq", "1/x.fq"]);
  expect(files).toHaveLength(5);
});

test("a snapshot is a read-only copy with the hash of its bytes", async () => {
  const [{ files }, folder] = [located({ a: "text", empty: "" }), tempFolder()];
  expect(await snapshotInputs(testHost(), files, folder)).toEqual([sha256("text"), sha256("")]);
  expect([readText(folder, "0/a"), fs.statSync(join(folder, "0/a")).mode & 0o777]).toEqual(["text", 0o444]);
});

test.each([
  ["grows", (root) => fs.appendFileSync(join(root, "in/a"), "more"), "input_replaced"],
  [
    "becomes a link",
    (root) => [fs.rmSync(join(root, "in/a")), fs.symlinkSync(join(root, "other/a"), join(root, "in/a"))],
    "ELOOP",
  ],
  [
    "has its folder swapped for a link",
    (root) => [fs.renameSync(join(root, "in"), join(root, "old")), fs.symlinkSync("other", join(root, "in"))],
    "input_replaced",
  ],
])("a file that %s after its check is refused", async (_, change, code) => {
  const { root, files } = located({ "in/a": "text" });
  change(writeFiles(root, { "other/a": "text" }));
  const codes = await codesFrom(() => snapshotInputs(testHost(), files, tempFolder())).catch((error) => [error.code]);
  expect(codes).toEqual([code]);
});

test("a file that grows while it is copied is refused, and the copy stops at the approved length", async () => {
  const [{ root, files }, folder] = [located({ a: Buffer.alloc(2 ** 20) }), tempFolder()];
  const progress = () => ({ advance: () => fs.appendFileSync(join(root, "a"), Buffer.alloc(2 ** 20)), done() {} });
  expect(await codesFrom(() => snapshotInputs(testHost({ progress }), files, folder))).toEqual(["file_changed"]);
  expect(fs.statSync(join(folder, "0/a")).size).toBe(2 ** 20);
});
