import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { execaSync } from "execa";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../src/core/digest.ts";
import { scanFasta } from "../../src/formats/fasta.ts";
import { FastaParser } from "../../src/formats/fasta-parser.ts";
import { Reference } from "../../src/formats/reference.ts";
import { indexReferenceTask } from "../../src/formats/reference-index.ts";
import { offsetOf } from "../../src/formats/reference-layout.ts";
import { countSequenceBytes } from "../../src/formats/sequence-bytes.ts";
import { realBgzip } from "../support/bgzf.ts";
import { readText, tempFolder } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { describeWith } from "../support/tools.ts";

const CLEAN = ">chr1\nACGTACGT\nACG\n>chr2\nNNNN\n";

async function scan(content) {
  const { hashed, contigs, problems } = await scanFasta(testHost(), join(tempFolder({ "r.fa": content }), "r.fa"));
  expect(hashed.sha256).toBe(sha256(content));
  return { contigs: [...contigs], problems };
}

describe("a FASTA", () => {
  it.each([
    ["clean", CLEAN],
    ["in lower case", CLEAN.toLowerCase()],
    ["saved on Windows", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
    ["with one line a contig and no final newline", ">chr1\nACGTACGTACG\n>chr2\nNNNN"],
    ["with descriptions", `>chr1 AC:CM000663.2 é > ${"x".repeat(300_000)}\nACGTACGTACG\n> chr2\tmasked\nNNNN\n`],
    ["with blank lines and trailing spaces", `\n${CLEAN.replaceAll("\n", " \n\n")}`],
    ["gzipped", gzipSync(CLEAN)],
  ])("is measured when %s", async (_, content) => {
    expect(await scan(content)).toEqual({
      contigs: [
        ["chr1", 11],
        ["chr2", 4],
      ],
      problems: [],
    });
  });

  it.each([
    ["", "fasta_syntax", "no sequence"],
    ["version https://git-lfs.github.com/spec/v1\n", "fasta_syntax", "does not start"],
    [">\nACGT\n", "fasta_syntax", "no name"],
    [">a\n>b\nACGT\n", "fasta_syntax", '"a" is empty'],
    [">a\nACGT\n>b", "fasta_syntax", '"b" is empty'],
    [">a\nACGT>b\nACGT\n", "fasta_syntax", "inside a line"],
    [">a\nACGT\n\ufeff>b\nACGT\n", "fasta_syntax", "not ASCII"],
    [">a one\nACGT\n>a two\nACGT\n", "fasta_duplicate_contig", '"a"'],
    [">a\rACGT\r>b\rACGT\r", "line_endings", "carriage return"],
  ])("is refused as %j", async (content, code, cause) => {
    expect((await scan(content)).problems).toMatchObject([{ code, message: expect.stringContaining(cause) }]);
  });

  it("gives every base from the layout of its one scan, however its lines and chunks fall", async () => {
    const line = fc.tuple(fc.constantFrom(1, 2, 3, 7), fc.constantFrom("\n", "\n", "\r\n", " ", "\n\n\n"), fc.nat(5));
    const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 90 }), (lines, size) => {
      const body = lines.map(([width, gap, times]) => `${"N".repeat(width)}${gap}`.repeat(times)).join("");
      const text = Buffer.from(`>a\n${body}N\n>b\nN`);
      const parser = new FastaParser();
      for (let at = 0; at < text.length; at += size) parser.read(text.subarray(at, at + size), at);
      parser.end();
      const offsets = [...parser.layouts.values()].flatMap(({ length, runs, firstBases }) =>
        Array.from({ length }, (_, base) => {
          const run = firstBases.findLastIndex((first) => first <= base);
          return offsetOf(runs[run], base - firstBases[run]);
        }),
      );
      expect(offsets).toEqual([...text.keys()].filter((at) => text[at] === 0x4e));
    });
    fc.assert(property, { seed: 5, numRuns: 2000 });
  });

  it.each([(text) => text, gzipSync])("is read at the right place after a byte-order mark (%#)", async (store) => {
    const folder = tempFolder({ "r.fa": store(`\ufeff${CLEAN}`) });
    const path = join(folder, "r.fa");
    const { layouts } = await scanFasta(testHost(), path);
    const reference = new Reference(await indexReferenceTask.run({ path, layouts, spill: join(folder, "spill") }));
    reference.select("chr1");
    expect(String.fromCharCode(...[1, 8, 9, 11].map((at) => reference.base(at)))).toBe("ATAG");
    reference.close();
  });

  it("keeps its lengths, and no layout, when every line differs from the last", async () => {
    const path = join(tempFolder({ "r.fa": `>a\n${"A\nAC\n".repeat(150_000)}` }), "r.fa");
    expect(await scanFasta(testHost(), path)).toMatchObject({ contigs: new Map([["a", 450_000]]), layouts: undefined });
  });

  it("has its bases counted as a plain loop counts them, at any alignment", () => {
    const ascii = fc.uint8Array({ max: 127, maxLength: 3000, size: "max" });
    const agrees = (bytes) => countSequenceBytes(bytes) === bytes.filter((byte) => byte > 32).length;
    fc.assert(
      fc.property(ascii, fc.nat(7), (bytes, offset) => agrees(bytes.subarray(offset))),
      { seed: 1 },
    );
    expect(agrees(Buffer.alloc(5000, "A"))).toBe(true);
  });
});

describeWith(["samtools", "bgzip"], "a FASTA of 3,366 contigs", () => {
  it("has the names and lengths that samtools faidx finds, plain or as BGZF", async () => {
    const text = Array.from({ length: 3366 }, (_, index) => {
      const bases = "ACGTn".repeat(1 + ((index * 7919) % 211) + (index === 9 ? 200_000 : 0));
      return `>HLA-A*01:01:01:${index} ${"d".repeat(index % 400)}\n${bases.match(/.{1,70}/g).join("\n")}\n`;
    }).join("");
    const folder = tempFolder({ "r.fa": text });
    execaSync("samtools", ["faidx", "r.fa"], { cwd: folder });
    const rows = readText(folder, "r.fa.fai").trim().split("\n");
    const contigs = rows.map((row) => row.split("\t")).map(([name, length]) => [name, Number(length)]);
    expect(await scan(text)).toEqual({ contigs, problems: [] });
    expect(await scan(realBgzip(text))).toEqual({ contigs, problems: [] });
  });
});
