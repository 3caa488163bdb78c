import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../src/core/digest.ts";
import { fail } from "../../src/core/problems.ts";
import { problem } from "../../src/formats/codes.ts";
import { LF, MAX_LINE_BYTES } from "../../src/formats/line-bytes.ts";
import { readLines } from "../../src/formats/lines.ts";
import { realBgzip } from "../support/bgzf.ts";
import { tempFolder } from "../support/files.ts";
import { describeWith } from "../support/tools.ts";

const TEXT = Array.from({ length: 20_000 }, (_, index) => `${sha256(String(index))}\n`).join("");

/** Whatever happens, the hash is the whole file's and every block ends a line. */
async function read(content, consume = () => {}) {
  let text = "";
  const { hashed, problems } = await readLines(join(tempFolder({ file: content }), "file"), {}, (block) => {
    expect(block.at(-1)).toBe(LF);
    text += block.toString();
    consume();
  });
  expect(hashed.sha256).toBe(sha256(content));
  return { text, codes: problems.map(({ code }) => code) };
}

describe("reading lines", () => {
  it.each([
    ["plain text", TEXT],
    ["no final newline", TEXT.slice(0, -1)],
    ["a byte-order mark", `\ufeff${TEXT}`],
    ["gzip with a byte-order mark", gzipSync(`\ufeff${TEXT}`)],
    ["gzip members that split a line", Buffer.concat([gzipSync(TEXT.slice(0, 99)), gzipSync(TEXT.slice(99))])],
  ])("gives the same lines for %s", async (_, content) => {
    expect(await read(content)).toEqual({ text: TEXT, codes: [] });
  });

  it("gives nothing for an empty file", async () => {
    expect(await read("")).toEqual({ text: "", codes: [] });
  });

  it.each([
    ["a cut gzip stream", gzipSync(TEXT).subarray(0, -9), "gzip_truncated"],
    ["a damaged gzip stream", gzipSync(TEXT).fill(7, 500, 600), "gzip_corrupt"],
    ["text after a gzip stream", Buffer.concat([gzipSync(TEXT), Buffer.from("more\n")]), "gzip_corrupt"],
    ["zeros between members", Buffer.concat([gzipSync("a\n"), Buffer.alloc(9), gzipSync(TEXT)]), "gzip_corrupt"],
    ["zeros before a short member", Buffer.concat([gzipSync("a\n"), Buffer.alloc(9), gzipSync("b\n")]), "gzip_corrupt"],
    ["a compressed endless line", gzipSync(Buffer.alloc(2 * MAX_LINE_BYTES, "x")), "line_too_long"],
    ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le"), "text_encoding"],
    ["carriage returns alone", TEXT.replaceAll("\n", "\r"), "line_endings"],
  ])("refuses %s", async (_, content, code) => {
    expect((await read(content)).codes).toEqual([code]);
  });

  it.each([TEXT, gzipSync(TEXT)])("hashes the rest when the consumer gives up (%#)", async (content) => {
    const { text, codes } = await read(content, () => fail(problem("line_too_long", "Enough.")));
    expect(codes).toEqual(["line_too_long"]);
    expect(text.length).toBeLessThan(TEXT.length);
  });
});

describeWith(["bgzip"], "reading BGZF", () => {
  it("reads every block, and notices a cut between two of them", async () => {
    const whole = realBgzip(TEXT);
    expect(await read(whole)).toEqual({ text: TEXT, codes: [] });
    expect((await read(whole.subarray(0, whole.readUInt16LE(16) + 1))).codes).toEqual(["gzip_truncated"]);
  });
});
