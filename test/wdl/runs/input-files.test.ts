import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { locateInputs } from "../../../src/wdl/runs/input-files.ts";
import { readInputs } from "../../../src/wdl/source/inputs.ts";
import { tempFolder } from "../../support/files.ts";

const FILE = { kind: "File" };

function locate(names, shape, value) {
  const files = Object.fromEntries(names.map((name) => [name, name]));
  const root = realpathSync(tempFolder({ ...files, "inputs.json": { it: value } }));
  return locateInputs(readInputs(join(root, "inputs.json")), [{ key: "it", name: "it", shape, value }], [root]);
}

const stagedNames = (names) => locate(names, { kind: "Array", item: FILE }, names).staged[0].value;

test.each([
  ["a 1", "a_1"],
  ["run.é", "run.e"],
])("an index stays beside its own file when %j and %j have one safe name", (a, b) => {
  const [first, second, secondIndex, firstIndex] = stagedNames([`${a}.bam`, `${b}.bam`, `${b}.bam.bai`, `${a}.bai`]);
  expect(first).not.toBe(second);
  expect([firstIndex, secondIndex]).toEqual([first.replace(/bam$/, "bai"), `${second}.bai`]);
});

test("a file is not given another sample's index", () => {
  const [reads, index] = stagedNames(["a 1.bam", "a_1.bam.bai"]);
  expect(dirname(index)).not.toBe(dirname(reads));
});

test("an index with a long name still matches its file", () => {
  const [reads, index] = stagedNames([`${"s".repeat(220)}.bam`, `${"s".repeat(220)}.bam.bai`]);
  expect(index).toBe(`${reads}.bai`);
});

test("names that grow too long once they are safe still fit a disk, and stay apart", () => {
  const staged = stagedNames([`a${"样".repeat(70)}.bam`, `b${"样".repeat(70)}.bam`, `${"样.".repeat(60)}bam`]);
  expect(new Set(staged).size).toBe(3);
  expect(staged.filter((name) => name.length > 255 || !name.endsWith(".bam"))).toEqual([]);
});

test("a map that has one file as two keys is refused, since one entry would be lost", () => {
  const { problems } = locate(["a"], { kind: "Map", key: FILE, item: { kind: "Int" } }, { a: 1, "./a": 2 });
  expect(problems).toMatchObject([{ code: "input_repeated", line: 4 }]);
});
