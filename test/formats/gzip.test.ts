import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../src/core/digest.ts";
import { BGZF_END, bgzfBlocks } from "../../src/formats/bgzf-writer.ts";
import { readChunks } from "../../src/formats/chunks.ts";
import { tempFolder } from "../support/files.ts";

/** Several batches of blocks, so that a fault can lie in one that is inflated ahead of its turn. */
const TEXT = Buffer.from(Array.from({ length: 50_000 }, (_, index) => `${sha256(String(index))}\n`).join(""));
const MANY = bgzfBlocks(TEXT);
const ONE = bgzfBlocks(Buffer.from("one\n"));

async function read(...parts) {
  const content = Buffer.concat(parts);
  const chunks = [];
  const { hashed, problems } = await readChunks(join(tempFolder({ file: content }), "file"), {}, (chunk) =>
    chunks.push(Buffer.from(chunk)),
  );
  expect(hashed.sha256).toBe(sha256(content));
  return { text: sha256(Buffer.concat(chunks)), codes: problems.map(({ code }) => code) };
}

function changed(block, at, by) {
  const copy = Buffer.from(block);
  copy[(at + copy.length) % copy.length] += by;
  return copy;
}

/** One block by its stated length, of which zlib would read only the start. */
const hiding = Buffer.concat([changed(ONE, 16, 1 + ONE.length), Buffer.of(0), ONE]);

describe("inflating BGZF in batches", () => {
  it.each([
    ["a block", ONE],
    ["the end of a file that was joined on", Buffer.concat([BGZF_END, ONE])],
    ["a member of plain gzip", gzipSync("one\n")],
    ["a block that understates its length", changed(ONE, 16, -3)],
    ["a block that overstates its length", changed(ONE, 16, 9)],
  ])("gives the whole text in order, with %s in the middle", async (_, middle) => {
    const text = sha256(Buffer.concat([TEXT, Buffer.from("one\n"), TEXT]));
    expect(await read(MANY, middle, MANY, BGZF_END)).toEqual({ text, codes: [] });
  });

  it.each([
    ["a wrong CRC", changed(ONE, -8, 1)],
    ["a wrong length of text", changed(ONE, -4, 1)],
    ["a claim of gigabytes of text", changed(ONE, -1, 255)],
    ["damaged data", changed(ONE, 19, 1)],
    ["zeros between blocks", Buffer.alloc(9)],
    ["text hidden behind a zero inside a block", hiding],
  ])("refuses %s in the middle", async (_, middle) => {
    expect((await read(MANY, middle, MANY, BGZF_END)).codes).toEqual(["gzip_corrupt"]);
  });

  it.each([0, 1, 17, 18, ONE.length - 1])("refuses a file that is cut %i bytes into a block", async (bytes) => {
    expect((await read(MANY, ONE.subarray(0, bytes))).codes).toEqual(["gzip_truncated"]);
  });

  it("keeps chunks small, however well the text compresses", async () => {
    const file = Buffer.concat([bgzfBlocks(Buffer.alloc(20e6, "N")), BGZF_END]);
    const lengths = [];
    await readChunks(join(tempFolder({ file }), "file"), {}, ({ length }) => lengths.push(length));
    expect(lengths.reduce((a, b) => a + b)).toBe(20e6);
    expect(Math.max(...lengths)).toBeLessThanOrEqual(2 ** 20);
  });
});
