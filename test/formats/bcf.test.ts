import { readdirSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../src/core/digest.ts";
import { BcfDecoder } from "../../src/formats/bcf.ts";
import { readLines } from "../../src/formats/lines.ts";
import { openingContigs } from "../../src/formats/vcf-peek.ts";
import { bgzip } from "../support/bgzf.ts";
import { readText, tempFolder } from "../support/files.ts";
import { score, vcfOf } from "../support/scoring.ts";
import { CONFORMANCE_DATA, describeWith } from "../support/tools.ts";

const define = (kind, id, number, type) => `##${kind}=<ID=${id},Number=${number},Type=${type},Description="d">`;
const META = [
  "##contig=<ID=unused>",
  "##contig=<ID=chr1,length=900000>",
  "##contig=<ID=HLA-A*01:01>",
  '##FILTER=<ID=low,Description="Not \\"this\\",ID=DP,IDX=9, é">',
  '##FILTER=<ID=deep,Description="d">',
  define("INFO", "GONE", 1, "Integer"),
  define("INFO", "DP", ".", "Integer"),
  define("INFO", "AF", ".", "Float"),
  define("INFO", "DB", 0, "Flag"),
  define("INFO", "NOTE", ".", "String"),
  define("FORMAT", "GT", 1, "String"),
  define("FORMAT", "DP", ".", "Integer"),
  define("FORMAT", "GL", ".", "Float"),
  define("FORMAT", "FT", 1, "String"),
];
const RECORDS = [
  "chr1 0 N . . . GT ./. .",
  "chr1 5 A G PASS DP=1,-120,127;DB GT:DP:FT 0|1:7,8,.:PASS 1:.:longer;text",
  "chr1 9 AC A,*,<DEL> low;deep DP=-32760,300,.;NOTE=é,b GT:GL 0/1|3:-0,-1.5,. ./2:1e-30",
  `chr1 70 A ${"ACGT".repeat(10_000)} PASS DP=2147483647,-2147483640;AF=nan,inf,-inf,. DP 70000 1,2`,
  `HLA-A*01:01 2147483646 A ${Array.from({ length: 70 }, (_, n) => "C".repeat(n + 1))} PASS . GT:DP 69/70 0/0:3`,
  "chr1 80 A T PASS . . . .",
];
const VCF = vcfOf(RECORDS, ["one", "two"], META).replace("5\t.\tA\tG\t.", "5\trs1;rs2\tA\tG\t29.75");

function bcftools([command, ...args], input) {
  const options = { input, encoding: "buffer", stripFinalNewline: false };
  return Buffer.from(execaSync("bcftools", [command, "--no-version", ...args], options).stdout);
}
const fileOf = (content) => join(tempFolder({ file: content }), "file");

async function read(content) {
  let text = "";
  const { hashed, problems } = await readLines(fileOf(content), {}, (block) => {
    text += block.toString();
  });
  expect(hashed.sha256).toBe(sha256(content));
  return { text, problems };
}

async function expectAsBcftools(bcf) {
  expect(await read(bcf)).toEqual({ text: bcftools(["view"], bcf).toString(), problems: [] });
}

describeWith(["bcftools"], "a BCF from bcftools", () => {
  it.each([
    ["compressed", ["view", "-Ob"]],
    ["uncompressed", ["view", "-Ou"]],
    ["without samples", ["view", "-G", "-Ob"]],
    ["without records", ["view", "-h", "-Ob"]],
    ["with gaps in its IDX numbers", ["annotate", "-x", "INFO/GONE,INFO/AF", "-Ob"]],
  ])("reads as bcftools prints it when %s", (_, args) => expectAsBcftools(bcftools(args, VCF)));

  it("prints floats of every size as bcftools does", async () => {
    // Versions of htslib differ in how they round an exact half.
    const floats = fc
      .sample(
        fc.oneof(
          fc.float({ noNaN: true }),
          fc.integer({ min: -1e9, max: 1e9 }).map((n) => Math.fround(n / 1e5)),
        ),
        {
          seed: 1,
          numRuns: 20_000,
        },
      )
      .filter((value) => !/\.\d{5}50{9}/.test(value.toExponential(15)));
    const powers = Array.from({ length: 80 }, (_, n) => `1e${n - 44},9.999996e${n - 44},9.99999e${n - 44}`);
    const records = [...floats, ...powers].map((value) => `chr1 1 A G PASS AF=${value}`);
    await expectAsBcftools(bcftools(["view", "-Ob"], vcfOf(records, [], META)));
  });

  it("gives the same text wherever its chunks end", () => {
    const bcf = bcftools(["view", "-Ou"], VCF);
    for (const size of [1, 7, 1000]) {
      const blocks = [];
      const decoder = new BcfDecoder((block) => blocks.push(Buffer.from(block)));
      for (let at = 0; at < bcf.length; at += size) decoder.read(bcf.subarray(at, at + size));
      decoder.end();
      expect(Buffer.concat(blocks).toString()).toBe(bcftools(["view"], bcf).toString());
    }
  });

  it("is decoded or refused, and never crashes, whichever byte is damaged", () => {
    const bcf = bcftools(["view", "-Ou"], vcfOf(RECORDS.slice(0, 3), ["one", "two"], META));
    const outcomes = new Set();
    for (let at = 9 + bcf.readUInt32LE(5); at < bcf.length; at++)
      for (const byte of [0x00, 0x0a, 0x15, 0x80, 0xf3, 0xff]) {
        const decoder = new BcfDecoder(() => {});
        try {
          decoder.read(Buffer.from(bcf).fill(byte, at, at + 1));
          decoder.end();
          outcomes.add("decoded");
        } catch (error) {
          outcomes.add(error.problems?.[0].code ?? error);
        }
      }
    expect(outcomes).toEqual(new Set(["decoded", "bcf_corrupt", "bcf_truncated", "bcf_too_large"]));
  });

  it.each(["-Ob", "-Ou"])("is scored, and shows its opening contigs (%s)", async (form) => {
    const bcf = (...records) => bcftools(["view", form], vcfOf(records, [], META));
    const { counts } = await score({
      truth: bcf("chr1 5 A G", "chr1 9 C T"),
      query: bcf("chr1 5 A G", "chr1 9 C T low"),
    });
    expect(counts()).toEqual([1, 0, 1]);
    expect(openingContigs(fileOf(bcftools(["view", form], VCF)))).toEqual(new Set(["chr1", "HLA-A*01:01"]));
  });
});

describeWith(["bcftools", { BENCHLOCK_CONFORMANCE_DATA: CONFORMANCE_DATA }], "the specification's valid VCFs", () => {
  it("read as bcftools prints them, once it has converted them", async () => {
    const folder = join(CONFORMANCE_DATA, "vcf-valid");
    let converted = 0;
    for (const name of readdirSync(folder).filter((it) => it.endsWith(".vcf"))) {
      const bcf = convert(readText(folder, name));
      if (!bcf) continue;
      await expectAsBcftools(bcf);
      converted++;
    }
    expect(converted).toBeGreaterThanOrEqual(20);
  });

  /** BCF needs every contig and key defined, and htslib's warnings say which are not. */
  function convert(vcf) {
    const { stderr } = execaSync("bcftools", ["view"], { input: vcf, reject: false });
    const missing = [...stderr.matchAll(/(Contig|FILTER|INFO|FORMAT) '([^']+)'.* is not defined/g)].map(
      ([, kind, id]) => (kind === "Contig" ? `##contig=<ID=${id}>\n` : `${define(kind, id, ".", "String")}\n`),
    );
    try {
      return bcftools(["view", "-Ou"], vcf.replace(/^#CHROM/m, `${missing.join("")}$&`));
    } catch {
      return undefined;
    }
  }
});

describe("a BCF written byte by byte", () => {
  const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");
  const uint32 = (number) => Buffer.from(Uint32Array.of(number).buffer);
  const HEADER = vcfOf([], ["one", "two"], META);
  /** chr1:5 with no QUAL, two INFO keys, two alleles, two samples and two FORMAT keys; no ID, A, G and PASS. */
  const FIXED = "01000000 04000000 01000000 0100807f 0200 0200 020000 02";
  const SITE = `${FIXED} 07 1741 1747 1100 1106 1101 1107 472c612c62`;
  const SAMPLES = "1108 21 0205 0480 1104 21 0780 8080";

  function bcf({ version = "0201", header = HEADER, site = SITE, samples = SAMPLES } = {}) {
    const [text, first, second] = [Buffer.from(`${header}\0`), hex(site), hex(samples)];
    const parts = [uint32(text.length), text, uint32(first.length), uint32(second.length), first, second];
    return Buffer.concat([hex(`424346${version}`), ...parts]);
  }

  it("is read in version 2.1, which has no IDX, pads with missing values, and spells flags and lists its own way", async () => {
    const text = `${HEADER}chr1\t5\t.\tA\tG\t.\tPASS\tDB;NOTE=a,b\tGT:DP\t0|1:7\t1:.\n`;
    expect(await read(bgzip(bcf()))).toEqual({ text, problems: [] });
  });

  const withSite = (from, to) => bcf({ site: SITE.replace(from, to) });
  const withHeader = (from, to) => bcf({ header: HEADER.replace(from, to) });
  const longNames = { header: HEADER.replace("ID=low", `ID=${"x".repeat(1e6)}`) };
  it.each([
    ["of version 1", bcf({ version: "0400" }), "bcf_version", "version"],
    ["of version 2.3", bcf({ version: "0203" }), "bcf_version", "version"],
    ["cut in its opening", bcf().subarray(0, 6), "bcf_truncated", "its header"],
    ["cut in its header", bcf().subarray(0, 99), "bcf_truncated", "its header"],
    ["cut in a record", bgzip(bcf().subarray(0, -1)), "bcf_truncated", "a record"],
    ["cut between BGZF blocks", bgzip(bcf()).subarray(0, -28), "gzip_truncated", "cut short"],
    ["joined with cat", Buffer.concat([bcf(), bcf()]), "bcf_corrupt", "second file"],
    ["with an absurd header", bcf().fill(0xff, 5, 9), "bcf_too_large", "its header"],
    ["with an absurd record", Buffer.concat([bcf(), hex("ffffffff ffffffff")]), "bcf_too_large", "a record"],
    ["with zeros after its records", Buffer.concat([bcf(), Buffer.alloc(64)]), "bcf_corrupt", "too short"],
    ["with no #CHROM line", withHeader("#CHROM", "#"), "bcf_corrupt", "#CHROM"],
    ["with one IDX twice", withHeader("ID=deep", "ID=deep,IDX=1"), "bcf_corrupt", "same IDX"],
    ["with a sample too few", withHeader("\ttwo", ""), "bcf_corrupt", "number of samples"],
    ["with an unknown contig", withSite(/^01/, "03"), "bcf_corrupt", "header lacks"],
    ["with an unknown key", withSite("1106", "1166"), "bcf_corrupt", "header lacks"],
    ["with an unknown type", withSite("1741", "1641"), "bcf_corrupt", "no known type"],
    ["with a list longer than its record", withSite("1741", "f7 13ffffff7f"), "bcf_corrupt", "past the end"],
    ["with bytes left over", bcf({ samples: `${SAMPLES} 00` }), "bcf_corrupt", "longer than its values"],
    ["with a line break in a text", withSite("612c62", "610a62"), "bcf_corrupt", "line break"],
    [
      "whose short record is an endless line",
      bcf({ ...longNames, site: SITE.replace("1100", `f1 121027 ${"01".repeat(10_000)}`) }),
      "line_too_long",
      "A line is longer",
    ],
  ])("is refused when %s", async (_, content, code, cause) => {
    expect((await read(content)).problems).toMatchObject([{ code, message: expect.stringContaining(cause) }]);
  });
});
