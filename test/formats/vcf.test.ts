import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { FormatKey, VcfRecord } from "../../src/formats/vcf-record.ts";
import { bgzip } from "../support/bgzf.ts";
import { codesFrom, problemsFrom } from "../support/host.ts";
import { score, vcfOf } from "../support/scoring.ts";

const records = ["c 1 G A PASS . GT 0/0 0/1", "c 2 T TA PASS . GT 0/1 1", "d 7 C A PASS . GT 0/1 0/0"];
const clean = vcfOf(records, ["N", "T"]);
const alleles = ["c 1 G A FP", "c 2 T TA FP"];

describe("a VCF as people save it", () => {
  it.each([
    ["as it is", clean],
    ["with CRLF", clean.replaceAll("\n", "\r\n")],
    ["with a byte-order mark", `\ufeff${clean}`],
    ["with no final newline", clean.trimEnd()],
    ["with trailing spaces", clean.replaceAll("\n", " \n")],
    ["with blank lines", clean.replaceAll("\n", "\n\n")],
    ["with rows padded with tabs", clean.replaceAll("\n", "\t\t\n")],
    ["with FreeBayes's block of reference", `${clean}c\t9\t.\t.\t<*>\t0\t.\tEND=20\tGQ\t9\t9\n`],
    ["gzipped", gzipSync(clean)],
    ["as BGZF", bgzip(clean)],
    ["unsorted", vcfOf(records.toReversed(), ["N", "T"])],
    [
      "joined to one whose samples are in the other order",
      vcfOf(records.slice(0, 1), ["N", "T"]) + vcfOf(["c 2 T TA PASS . GT 1 0"], ["T", "N"]),
    ],
  ])("gives the same alleles %s", async (_, query) => {
    expect((await score({ query, sample: "T" })).alleles).toEqual(alleles);
  });

  it("keeps apart contigs whose names hash alike or start alike", async () => {
    const { alleles } = await score({ query: ["Aa 1 G A", "BB 2 G A", "Aa 3 G A", "Aa1 4 G A"] });
    expect(alleles).toEqual(["Aa 1 G A FP", "Aa 3 G A FP", "BB 2 G A FP", "Aa1 4 G A FP"]);
  });

  it("finds a sample among 40,000, in records longer than a chunk", async () => {
    const samples = Array.from({ length: 40_000 }, (_, index) => `S${index}`);
    const carrying = (carrier) => samples.map((_, index) => (index === carrier ? "0/1:30" : "0/0:30")).join(" ");
    const query = vcfOf(
      [`c 1 G A PASS . GT:DP ${carrying(39_998)}`, `c 2 T A PASS . GT:DP ${carrying(39_999)}`],
      samples,
    );
    expect((await score({ query, sample: "S39999" })).alleles).toEqual(["c 2 T A FP"]);
  });
});

describe("a broken VCF", () => {
  it.each([
    ["an empty file", "", "vcf_header"],
    ["records with no header", clean.replace(/^#.*\n/gm, ""), "vcf_header"],
    ["spaces for tabs", clean.replaceAll("\t", " "), "vcf_header"],
    ["a record cut before INFO", `${clean}c\t9\t.\tA\tC\t.\tPA`, "vcf_columns"],
    ["a record cut before the sample", `${clean}c\t9\t.\tA\tC\t.\tPASS\t.\tGT\t0/0`, "vcf_columns"],
    ["two records on one line", clean.replace("\t1\nd", "\t1d"), "vcf_columns"],
    ["a line cut short amid whole ones", clean.replace("\t0/1\t1\n", "\t0/1\n"), "vcf_columns"],
    ["a line cut after a tab", clean.replace("\t0/1\t1\n", "\t0/1\t\n"), "vcf_columns"],
    ["a file cut inside its last sample", `${clean}c\t9\t.\tA\tC\t.\tPASS\t.\tGT:DP\t0/0:9\t0`, "vcf_columns"],
    ["a GT cut short", clean.replace("\t1\n", "\t1/\n"), "vcf_genotype"],
    ["a decimal comma in QUAL", clean.replace("\tA\t.\t", "\tA\t30,5\t"), "vcf_decimal_comma"],
    ["a position from a spreadsheet", clean.replace("\t7\t", "\t1.2E+07\t"), "vcf_position"],
    ["a position too large", clean.replace("\t7\t", "\t2147483648\t"), "vcf_position"],
    ["a dash for an allele", clean.replace("\tTA\t", "\t-\t"), "vcf_allele"],
    ["a GT beyond the alleles", clean.replace("\t1\n", "\t0/2\n"), "vcf_genotype"],
    ["a cut stream", bgzip(clean).subarray(0, -28), "gzip_truncated"],
  ])("is refused: %s", async (_, query, code) => {
    expect(await codesFrom(() => score({ query, sample: "T" }))).toEqual([code]);
  });

  it("is refused when it was cut in a column that is not needed", async () => {
    expect((await score({ query: clean, sample: "N" })).counts()).toEqual([0, 2, 0]);
    expect(await codesFrom(() => score({ query: clean.slice(0, -6), sample: "N" }))).toEqual(["vcf_columns"]);
  });

  it("is refused for two records on one line among thousands of samples, at any alignment", async () => {
    const samples = Array.from({ length: 2001 }, (_, index) => `S${index}`);
    for (const info of ["A", "AB", "ABC", "ABCD"]) {
      const record = `c 1 G A PASS ${info} GT ${samples.map(() => "0/1").join(" ")}`;
      expect((await score({ query: vcfOf([record], samples), sample: "S1" })).counts()).toEqual([0, 1, 0]);
      const [problem] = await problemsFrom(() => score({ query: vcfOf([record + record], samples), sample: "S1" }));
      expect(problem).toMatchObject({ line: 3, message: "The record has 4017 columns, and the header names 2010." });
    }
  });

  it("has every bad line of every file reported, up to a limit", async () => {
    const problems = await problemsFrom(() =>
      score({ truth: ["c x G A", "c 2 G A", "c 3 G -"], query: Array(99).fill("c x G A") }),
    );
    expect(problems.slice(0, 3).map(({ line }) => line)).toEqual([3, 5, 3]);
    expect(problems).toHaveLength(22);
  });

  it.each([["version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull"]])(
    "is named for what it is: %j",
    async (query, remedy) => {
      expect((await problemsFrom(() => score({ query })))[0].hint).toContain(remedy);
    },
  );
});

describe("a record's last columns", () => {
  const value = fc.oneof(fc.constantFrom("", "0/1", "0/1:9", "1 "), fc.constant("7".repeat(60)));
  const line = fc.record({
    columns: fc.array(value, { minLength: 1, maxLength: 6 }),
    samples: fc.nat(3),
    chosen: fc.nat(3),
    ending: fc.constantFrom("", "\r", " \r"),
  });

  it("are counted, and the chosen sample found, as splitting the line would", () =>
    fc.assert(
      fc.property(line, ({ columns, samples, chosen, ending }) => {
        const text = `c\t1\t.\tA\tC\t.\tPASS\t${(columns.length > 1 ? columns.with(1, "GT") : columns).join("\t")}${ending}`;
        const fields = text
          .replace(/[ \r]+$/, "")
          .replace(/\t+$/, "")
          .split("\t");
        const found = Math.max(8, fields.length);
        const sample = (chosen % (samples + 1)) - 1;
        const record = Object.assign(new VcfRecord(), { bytes: Buffer.from(`${text}\n${text}\n`), samples, sample });
        if (samples === 0 ? found > 9 : found !== 9 + samples) {
          expect(() => record.read(0)).toThrow(`The record has ${found} columns`);
          return;
        }
        expect(record.read(0)).toBe(text.length);
        expect(record.findFormat(new FormatKey("GT"))).toBe(samples > 0);
        if (samples > 0) expect(record.value()).toBe(sample < 0 ? "" : fields[9 + sample].split(":")[0]);
      }),
      { numRuns: 2000 },
    ));
});
