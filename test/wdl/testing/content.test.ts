import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "../../../src/core/digest.ts";
import { contentTask } from "../../../src/wdl/testing/content.ts";
import { UnorderedDigest } from "../../../src/wdl/testing/unordered-digest.ts";
import { bgzip } from "../../support/bgzf.ts";
import { tempFolder } from "../../support/files.ts";
import { describeWith } from "../../support/tools.ts";

async function read(kind, content, text = undefined) {
  const { problems, found } = await contentTask.run(
    { kind, path: join(tempFolder({ f: content }), "f"), text },
    () => {},
  );
  return problems[0]?.message ?? found;
}

test("the unordered digest is the sum of the records' hashes", () => {
  fc.assert(
    fc.property(fc.array(fc.string()), (records) => {
      const digest = new UnorderedDigest();
      for (const record of records) digest.add(Buffer.from(record));
      const sum = records.reduce((total, it) => total + BigInt(`0x${sha256(it)}`), 0n) % 2n ** 256n;
      expect(digest.finish("c").sha256).toBe(sha256(`c\n${records.length}\n${sum.toString(16).padStart(64, "0")}`));
    }),
  );
});

test("content is the same however it is compressed, and a cut stream has none", async () => {
  const text = "ACGT\n".repeat(1000);
  for (const content of [text, gzipSync(text, { level: 1 }), bgzip(text)])
    expect(await read("content_digest", content)).toEqual({ sha256: sha256(text) });
  expect(await read("content_digest", gzipSync(text).subarray(0, -4))).toMatch(/cut short/);
});

test("text is found across the chunks of a compressed file", async () => {
  const content = gzipSync(`${"x".repeat(256 * 1024 - 3)}needle`);
  expect(await read("contains", content, "needle")).toEqual({ text: "needle" });
  expect(await read("contains", content, "needles")).toEqual({ beginning: "x".repeat(400) });
});

const [A, B] = ["1\t5\t.\tA\tC\t9\tPASS\t.\tGT\t0/1", "1\t9\t.\tG\tT\t9\tPASS\t.\tGT\t1/1"];
const vcf = (records, { date = "1", sample = "S" } = {}) =>
  `##fileformat=VCFv4.2\n##fileDate=${date}\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t${sample}\n${records.join("\n")}\n`;

test("a VCF's digest ignores its date, order, compression and line ends, and nothing else", async () => {
  const clean = await read("vcf_digest", vcf([A, B]));
  expect(clean).toMatchObject({ records: 2, sorted: true });
  for (const unsorted of [
    [B, A],
    [A, `2${A}`, B],
  ])
    expect((await read("vcf_digest", vcf(unsorted))).sorted).toBeUndefined();
  for (const same of [
    vcf([B, A], { date: "2" }),
    bgzip(vcf([A, B])),
    vcf([A, B]).replaceAll("\n", "\r\n"),
    vcf([A, B]).trim(),
  ])
    expect((await read("vcf_digest", same)).sha256).toBe(clean.sha256);
  for (const other of [vcf([A]), vcf([A, B, A, A]), vcf([A, B.replace("1/1", "0/1")]), vcf([A, B], { sample: "T" })])
    expect((await read("vcf_digest", other)).sha256).not.toBe(clean.sha256);
  for (const broken of ["", `${A}\n`]) expect(await read("vcf_digest", broken)).toMatch(/not a VCF/);
});

describeWith(["samtools"], "a BAM's digest", () => {
  const reads = Array.from({ length: 20_000 }, (_, n) => `r${n}\t0\tchr1\t${n + 1}\t60\t4M\t*\t0\t0\tACGT\tIIII\n`);
  const bam = (lines, { flags = [], contig = "chr1" } = {}) =>
    execFileSync("samtools", ["view", "-b", ...flags], {
      input: `@SQ\tSN:chr1\tLN:99999\n${lines.join("")}`.replaceAll("chr1", contig),
      maxBuffer: 2 ** 26,
    });

  test("ignores the order of reads, @PG lines and compression, and nothing else", async () => {
    const clean = await read("bam_digest", bam(reads));
    expect(clean.records).toBe(reads.length);
    expect(await read("bam_digest", bam(reads.toReversed(), { flags: ["--no-PG", "-1"] }))).toEqual(clean);
    for (const other of [bam(reads.with(7, reads[7].replace("IIII", "IIIH"))), bam(reads, { contig: "chr2" })])
      expect((await read("bam_digest", other)).sha256).not.toBe(clean.sha256);
  });

  test("is refused for a file that is cut short, or is no BAM", async () => {
    expect(await read("bam_digest", bam(reads).subarray(0, -28))).toMatch(/cut short/);
    expect(await read("bam_digest", gzipSync(gunzipSync(bam(reads)).subarray(0, -1)))).toMatch(/cut short/);
    expect(await read("bam_digest", reads[0])).toMatch(/not a BAM/);
  });
});
