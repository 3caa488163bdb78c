import { describe, expect, it } from "vitest";
import { codesFrom, problemsFrom } from "../support/host.ts";
import { score, vcfOf } from "../support/scoring.ts";

//                      1234567890123456789
const reference = ">c\nGTCAAAATGCACACATTGR\n>d\nAAAC\n";

describe("normalising", () => {
  it.each([
    ["splits a multi-allelic record", "c 3 C G,CA", ["c 3 C G", "c 3 C CA"]],
    ["splits a substitution into the bases that differ", "c 1 GTCA ATCT", ["c 1 G A", "c 4 A T"]],
    ["trims both ends", "c 1 GTCAA GTGGA", ["c 3 C G", "c 4 A G"]],
    ["left-aligns a deletion in a homopolymer", "c 6 AA A", ["c 3 CA C"]],
    ["left-aligns an insertion in a tandem repeat", "c 15 A ACA", ["c 9 G GCA"]],
    ["keeps a complex change whole", "c 8 TGC TA", ["c 9 GC A"]],
    ["stops at a contig's first base", "d 2 AA A", ["d 1 AA A"]],
    ["reads lower case", "c 3 ca c", ["c 3 CA C"]],
  ])("%s", async (_, record, alleles) => {
    expect((await score({ query: [record], reference })).alleles).toEqual(alleles.map((it) => `${it} FP`));
  });

  it("matches two spellings of an indel only with a reference", async () => {
    const sets = { truth: ["c 3 CA C"], query: ["c 6 AAT AT"] };
    expect((await score({ ...sets, reference })).counts()).toEqual([1, 0, 0]);
    expect((await score(sets)).counts()).toEqual([0, 1, 1]);
  });

  it("tells apart alleles that share a position and lengths", async () => {
    const { alleles } = await score({ truth: ["c 3 C CGT", "c 3 C CGG"], query: ["c 3 C CGT", "c 3 C CTT"] });
    expect(alleles).toEqual(["c 3 C CGG FN", "c 3 C CGT TP", "c 3 C CTT FP"]);
  });

  it("makes one set of several files, and counts what they repeat once", async () => {
    const result = await score({
      truth: { files: [["c 1 G A"], ["c 3 CA C"]] },
      query: { files: [["c 6 AA A", "c 1 G A"], ["c 3 CA C"]] },
      reference,
    });
    expect([result.counts(), result.skipped.duplicate]).toEqual([[2, 0, 0], 1]);
  });
});

describe("choosing alleles", () => {
  const filtered = ["c 1 G A PASS;HighConf", "c 2 T A .", "c 3 C A LowQual;PASS", "c 4 A C PASSED", "c 5 A C NOPASS"];

  it.each([
    [undefined, 3],
    [["HighConf"], 1],
    [["PASSED", "."], 2],
    [["*"], 5],
  ])("counts the records whose filters hold one of %j", async (query_filters, count) => {
    const result = await score({ truth: filtered, query: filtered, truth_filters: ["*"], query_filters });
    expect([result.counts(), result.skipped.filtered]).toEqual([[count, 0, 5 - count], 5 - count]);
  });

  it("skips and counts what is not a sequence variant", async () => {
    const result = await score({ query: ["c 1 G A,<NON_REF>,*", "c 2 T .", "c 3 C c", "c 4 A <DEL>,A]d:2],.A"] });
    expect(result.alleles).toEqual(["c 1 G A FP"]);
    expect(result.skipped).toMatchObject({ no_variant: 4, symbolic: 3 });
  });

  const calls = [
    "c 1 G A,C PASS . GT:DP 0/0:9 0/1/2:9",
    "c 2 T A,C PASS . GT 0|1 2",
    "c 3 C A PASS . GT 1/1 ./.",
    "c 4 A T PASS . DP 5 5",
  ];

  it.each([
    ["T", ["c 1 G A", "c 1 G C", "c 2 T C", "c 4 A T"]],
    ["N", ["c 2 T A", "c 3 C A", "c 4 A T"]],
  ])("counts what sample %s carries, and records with no GT", async (sample, alleles) => {
    const result = await score({ query: vcfOf(calls, ["N", "T"]), sample });
    expect(result.alleles).toEqual(alleles.map((it) => `${it} FP`));
    expect(result.skipped.not_carried).toBe(6 - alleles.length);
  });

  it("takes the same sample from a truth that has it, unless told another", async () => {
    const sets = { truth: vcfOf(calls, ["N", "T"]), query: vcfOf(calls, ["N", "T"]), sample: "T", match: "allele" };
    expect((await score(sets)).counts()).toEqual([4, 0, 0]);
    expect((await score({ ...sets, truth_sample: "N" })).counts()).toEqual([1, 3, 2]);
  });

  it("refuses a sample that the file lacks, and keeps its samples out of the message", async () => {
    const [problem] = await problemsFrom(() => score({ query: vcfOf(calls, ["N", "patient7"]), sample: "T" }));
    expect(problem).toMatchObject({
      code: "vcf_sample_missing",
      line: 2,
      excerpt: expect.stringContaining("patient7"),
    });
    expect(problem.message).not.toContain("patient7");
  });
});

describe("regions", () => {
  it("counts an allele whose normalised REF overlaps them, in truth and calls alike", async () => {
    const alleles = ["c 2 T A", "c 6 AA A", "c 5 A C", "c 8 TGC T", "c 10 C T", "c 11 A T"];
    const result = await score({ truth: alleles, query: alleles, reference, regions: "c\t3\t4\nc\t9\t10\n" });
    expect(result.alleles).toEqual(["c 3 CA C TP", "c 8 TGC T TP", "c 10 C T TP"]);
    expect([result.truth.skipped.outside_regions, result.skipped.outside_regions]).toEqual([3, 3]);
  });

  it("reports what they leave out of the confident regions", async () => {
    const truth = ["c 2 T A", "c 8 T A", "c 15 A T"];
    const { left_out } = await score({ truth, query: ["c 9 G A"], regions: "c\t0\t5\n", confident: "c\t0\t12\n" });
    expect(left_out).toEqual({ confident_bases: 7, truth_variants: 1 });
  });

  it("refuses regions that cover nothing", async () => {
    expect(await codesFrom(() => score({ truth: ["c 2 T A"], regions: "# none\n" }))).toEqual([
      "bed_empty_intersection",
    ]);
  });
});

describe("strata", () => {
  it("bins indels by the bases that they add or remove", async () => {
    const truth = [1, 5, 6, 15, 16].map((size) => `c ${size} A A${"C".repeat(size)}`);
    const sets = { truth, query: [truth[1], "c 30 ACCCCCC A"] };
    const { counts } = await score(sets);
    expect(["size:1-5", "size:6-15", "size:16+"].map((bin) => counts("indel", bin))).toEqual([
      [1, 0, 1],
      [0, 1, 2],
      [0, 0, 1],
    ]);
    expect((await score({ ...sets, size_bins: "1" })).counts("indel", "size:1")).toEqual([0, 0, 1]);
  });

  it("gives recall alone for each allele-fraction bin", async () => {
    const truth = [
      "c 1 G A,C . XVAF=0.9;VAF=0.049,0.05",
      "c 2 T A . VAF=0.9,0.1",
      "c 3 C A . VAF=100%",
      "c 4 A T . VAF=.",
    ];
    const { row, counts } = await score({ truth, query: ["c 1 G C", "c 9 G C"], af_field: "INFO/VAF" });
    const bins = ["af:0-0.05", "af:0.05-0.1", "af:0.1-0.2", "af:0.2-0.5", "af:0.5-1", "af:unknown"];
    expect(bins.map((bin) => counts("snv", bin).join())).toEqual(["0,,1", "1,,0", "0,,1", "0,,0", "0,,1", "0,,1"]);
    expect(row("snv", "af:0.05-0.1")).toMatchObject({ recall: 1, precision: null, f1: null });
  });

  it("reads a FORMAT fraction from the named sample", async () => {
    const sets = { truth: vcfOf(["c 1 G A . . GT:AF 0/0:0 0/1:0.3"], ["N", "T"]), af_field: "FORMAT/AF" };
    expect((await score({ ...sets, truth_sample: "T" })).row("all", "af:0.2-0.5").fn).toBe(1);
    expect(await codesFrom(() => score(sets))).toEqual(["allele_fraction_absent"]);
  });

  it.each([
    ["AF=0.2", "allele_fraction_absent"],
    ["VAF=35", "allele_fraction_invalid"],
    ["VAF=28,57%", "vcf_decimal_comma"],
    ["VAF=0,1", "vcf_decimal_comma"],
    ["VAF=0.1,0.2,0.3", "allele_fraction_invalid"],
  ])("refuses %s as the field VAF", async (info, code) => {
    expect(await codesFrom(() => score({ truth: [`c 1 G A . ${info}`], af_field: "INFO/VAF" }))).toEqual([code]);
  });

  it("reads 0,1 as a list where the header gives the field a value for REF too", async () => {
    const truth = vcfOf(["c 1 G A . VAF=0,1"], [], ['##INFO=<ID=VAF,Number=R,Type=Float,Description="">']);
    expect((await score({ truth, af_field: "INFO/VAF" })).row("all", "af:0.5-1").fn).toBe(1);
  });

  it("counts each stratification inside the regions only", async () => {
    const sets = { truth: ["c 2 T A", "c 8 T A", "c 15 A T"], query: ["c 8 T A", "c 9 G T"] };
    const { counts } = await score({ ...sets, regions: "c\t0\t10\n", stratum: { late: "c\t5\t19\n" } });
    expect(counts("snv", "late")).toEqual([1, 1, 0]);
  });
});

describe("files that do not belong together", () => {
  it("names the file and line of each REF that contradicts the reference", async () => {
    const query = { files: [["c 1 G A"], ["c 2 T A", "c 3 CG C,CGG", "d 4 CA C"]] };
    const problems = await problemsFrom(() => score({ query, reference }));
    expect(problems.map(({ code, line, excerpt }) => [code, line, excerpt])).toEqual([
      ["ref_mismatch", 4, "c:3 CG is CA in the reference"],
      ["ref_mismatch", 5, "d:4 CA lies beyond the contig's end"],
    ]);
  });

  it("takes N or a base for the reference's ambiguity letter, if it stands for that base", async () => {
    expect((await score({ query: ["c 19 A T", "c 19 N C"], reference })).counts()).toEqual([0, 2, 0]);
    expect(await codesFrom(() => score({ query: ["c 19 C T"], reference }))).toEqual(["ref_mismatch"]);
  });

  const matching = { truth: ["chr1 1 G A", "chrM 1 G A"], query: ["chr1 1 G A"], regions: "chr1\t0\t1\nchrM\t0\t1\n" };

  it.each([
    ["the calls", { query: ["1 1 G A"] }, '"1"', '"chr1"'],
    ["one contig of the calls", { query: ["chr1 1 G A", "MT 1 G A"] }, '"MT"', '"chrM"'],
    ["the regions", { regions: "1\t0\t1\n" }, '"1"', '"chr1"'],
    ["a stratification", { stratum: { hard: "1\t0\t1\n" } }, '"1"', '"chr1"'],
    ["calls on accessions", { query: ["NC_000001.11 1 G A"] }, '"NC_000001.11"', '"chr1"'],
    ["the reference", { regions: "1\t0\t1\n", reference: ">1\nG\n" }, '"chr1"', '"1"'],
  ])("stops and shows both names when %s spell a contig otherwise", async (_, change, ours, theirs) => {
    expect((await score(matching)).counts()).toEqual([1, 0, 1]);
    const [{ code, message }] = await problemsFrom(() => score({ ...matching, ...change }));
    expect(code).toMatch(/^contig_/);
    expect([message.includes(ours), message.includes(theirs)]).toEqual([true, true]);
  });

  it("scores calls that lie on other contigs when their header has the truth's", async () => {
    const query = vcfOf(["chr2 1 G A"], [], ["##contig=<ID=chr1>"]);
    expect((await score({ truth: ["chr1 1 G A"], query })).counts()).toEqual([0, 1, 1]);
  });

  it("gives a callset with no record a recall of 0 and no precision", async () => {
    expect((await score({ truth: ["c 1 G A"] })).row()).toMatchObject({ recall: 0, precision: null, f1: null });
  });
});
