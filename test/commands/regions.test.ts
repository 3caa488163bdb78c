import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { writeIntersection } from "../../src/formats/write-intersection.ts";
import { benchlock } from "../support/cli.ts";
import { readText, tempFolder } from "../support/files.ts";
import { codesFrom, testHost } from "../support/host.ts";

const BEDS = { "a.bed": "chr2\t0\t100\nchr1\t5\t4294967295\n", "b.bed": "chr1 9 4294967295\nchr2 10 20\nchr2 0 10\n" };
const BOTH = "chr2\t0\t20\nchr1\t9\t4294967295\n";

const write = (folder, out) =>
  writeIntersection(testHost(), [join(folder, "a.bed"), join(folder, "b.bed")], join(folder, out));

describe("regions", () => {
  it("writes the merged intersection in the first file's order", async () => {
    const cwd = tempFolder(BEDS);
    const { json } = await benchlock(["regions", "a.bed", "b.bed", "--out", "new/e.bed"], { cwd });
    expect(json).toMatchObject({ ok: true, intervals: 2, bases: 4294967306 });
    expect(readText(cwd, "new/e.bed")).toBe(BOTH);
  });

  it("compresses a file that is named .gz", async () => {
    const folder = tempFolder(BEDS);
    await write(folder, "e.bed.gz");
    expect(gunzipSync(readFileSync(join(folder, "e.bed.gz"))).toString()).toBe(BOTH);
  });

  it.each(["a.bed", "link.bed"])("never overwrites an input, named as %s", async (out) => {
    const folder = tempFolder(BEDS);
    symlinkSync("a.bed", join(folder, "link.bed"));
    expect(await codesFrom(() => write(folder, out))).toEqual(["output_is_input"]);
    expect(readText(folder, "a.bed")).toBe(BEDS["a.bed"]);
  });

  it.each([
    ["1 0 50\n2 0 50\n", "bed_empty_intersection"],
    ["chr1 0 50\n2 0 50\n", "bed_contig_naming"],
    ["chr1 0 50\nchr2 50 0\n", "bed_start_after_end"],
  ])("writes nothing for %j", async (text, code) => {
    const folder = tempFolder({ ...BEDS, "b.bed": text });
    expect(await codesFrom(() => write(folder, "e.bed"))).toEqual([code]);
    expect(existsSync(join(folder, "e.bed"))).toBe(false);
  });
});
