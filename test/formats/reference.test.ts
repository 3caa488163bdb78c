import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { execa } from "execa";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { pick, seeded } from "../../src/comparison/example/genome.ts";
import { Reference } from "../../src/formats/reference.ts";
import { indexReferenceTask } from "../../src/formats/reference-index.ts";
import { bgzip } from "../support/bgzf.ts";
import { tempFolder, writeFiles } from "../support/files.ts";
import { codesFrom } from "../support/host.ts";
import { describeWith } from "../support/tools.ts";

const random = seeded(7);
const bases = (length) => Array.from({ length }, () => pick(random, "ACGT")).join("");
const contigs = { chr1: bases(300_001), "HLA-A*01:01:01:01": bases(7), chr3: bases(6000) };
const wrap = (text, width) => text.replace(new RegExp(`.{1,${width}}`, "g"), "$&\n");
const fasta = (width, sequences = contigs) =>
  Object.entries(sequences)
    .map(([name, text]) => `>${name} a > description\n${wrap(text, width)}`)
    .join("");

/** Every contig as the reader gives it, and how many bytes the indexer scanned. */
async function readBack(folder, fai) {
  let scanned = 0;
  const request = { path: join(folder, "ref"), fai: fai && join(folder, fai), spill: join(folder, "spill") };
  const index = await indexReferenceTask.run(request, (bytes) => {
    scanned += bytes;
  });
  const reference = new Reference(index);
  const read = [...index.contigs].map(([name, { length }]) => {
    reference.select(name);
    return [name, Buffer.from(Array.from({ length }, (_, at) => reference.base(at + 1))).toString()];
  });
  reference.close();
  return { read: Object.fromEntries(read), scanned };
}

describe("a reference with no index", () => {
  it.each([
    ["wrapped", fasta(60)],
    ["with one line a contig", fasta(1e6)],
    ["with CRLF and a byte-order mark", `\ufeff${fasta(70).replaceAll("\n", "\r\n")}`],
    [
      "in lower case, with no final newline",
      fasta(60)
        .replace(/^[ACGT]+$/gm, (line) => line.toLowerCase())
        .trimEnd(),
    ],
    ["with blank lines and trailing spaces", fasta(60).replaceAll("TT\n", "TT \n\n")],
    ["as BGZF", bgzip(fasta(60))],
    ["gzipped", gzipSync(fasta(60))],
  ])("gives every base when it is %s", async (_, ref) => {
    expect((await readBack(tempFolder({ ref }))).read).toEqual(contigs);
  });

  it("gives every base when its lines change width", async () => {
    const runs = fc.array(fc.tuple(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 40 })), {
      minLength: 1,
      maxLength: 6,
    });
    await fc.assert(
      fc.asyncProperty(runs, async (shape) => {
        const lines = shape.flatMap(([width, count]) => Array.from({ length: count }, () => bases(width)));
        expect((await readBack(tempFolder({ ref: `>c\n${lines.join("\n")}\n` }))).read).toEqual({ c: lines.join("") });
      }),
      { numRuns: 300 },
    );
  });

  it.each([
    ["ACGT\n", "fasta_syntax"],
    ["", "fasta_syntax"],
    [">a\rACGT\r", "line_endings"],
    [">a\nA\n>a\nC\n", "fasta_duplicate_contig"],
    [bgzip(">a\nA\n").subarray(0, -28), "gzip_truncated"],
  ])("is refused when it is broken (%#)", async (ref, code) => {
    expect(await codesFrom(() => readBack(tempFolder({ ref })))).toEqual([code]);
  });
});

describeWith(["samtools"], "a reference with a .fai", () => {
  async function indexed(ref) {
    const folder = tempFolder({ ref });
    await execa({ cwd: folder })`samtools faidx ref`;
    return folder;
  }

  it.each([
    ["plain", fasta(60)],
    ["BGZF", bgzip(fasta(60))],
    ["saved on Windows", fasta(60).replaceAll("\n", "\r\n")],
    ["one line a contig, with no final newline", fasta(1e6).trimEnd()],
  ])("is not scanned when it is %s", async (_, ref) => {
    expect(await readBack(await indexed(ref), "ref.fai")).toEqual({ read: contigs, scanned: 0 });
  });

  it.each([
    ["rewrapped", 70, contigs],
    ["extended", 60, { ...contigs, more: "ACGT" }],
    [
      "renamed",
      60,
      Object.fromEntries(Object.entries(contigs).map(([name, text]) => [name.replace("chr", "Chr"), text])),
    ],
  ])("is scanned when it was %s after indexing", async (_, width, sequences) => {
    const folder = writeFiles(await indexed(fasta(60)), { ref: fasta(width, sequences) });
    expect((await readBack(folder, "ref.fai")).read).toEqual(sequences);
  });

  const [a, b, c, d] = [bases(90), bases(120), bases(120), bases(90)];
  const before = fasta(60, { a, b, c, d });
  const withB = (text) => before.replace(wrap(b, 60), text);
  describe.each([
    ["plain", (text) => text],
    ["BGZF, with a stale .gzi too", bgzip],
  ])("that is %s, and was edited without a change of size", (_, pack) => {
    it.each([
      ["a name", before.replace(">b", ">x")],
      ["the order", fasta(60, { a, c, b, d })],
      ["where a contig ends", fasta(60, { a: a + b.slice(0, 9), b: b.slice(9), c, d })],
      ["a length, by a longer description", before.replace(`${b.slice(-3)}\n>c `, "\n>c ...")],
      ["a length, by blank lines", withB(`${wrap(b.slice(0, -2), 60)}\n\n`)],
      ["one contig's line width", withB(wrap(b, 70))],
      ["one contig's line ends", withB(wrap(b.slice(2), 59).replaceAll("\n", "\r\n"))],
      ["the number of contigs", withB(`${b.slice(0, 60)}\n>new\n${b.slice(65)}\n`)],
    ])("is scanned after a change to %s", async (_, after) => {
      expect(after).toHaveLength(before.length);
      const { read } = await readBack(writeFiles(await indexed(pack(before)), { ref: pack(after) }), "ref.fai");
      expect(Object.entries(read)).toEqual(Object.entries((await readBack(tempFolder({ ref: after }))).read));
    });

    it("is not scanned after a change to its bases alone", async () => {
      const folder = writeFiles(await indexed(pack(before)), { ref: pack(withB(wrap(c, 60))) });
      expect(await readBack(folder, "ref.fai")).toEqual({ read: { a, b: c, c, d }, scanned: 0 });
    });
  });

  it("is refused when a block's bases do not have its checksum", async () => {
    const [sound, other] = [before, withB(wrap(c, 60))].map(bgzip);
    const checksumAt = (file) => file.length - 28 - 8;
    sound.copy(other, checksumAt(other), checksumAt(sound), checksumAt(sound) + 4);
    const folder = writeFiles(await indexed(sound), { ref: other });
    expect(await codesFrom(() => readBack(folder, "ref.fai"))).toEqual(["gzip_corrupt"]);
  });
});
