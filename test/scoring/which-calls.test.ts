import { describe, expect, it } from "vitest";
import { execute } from "../../src/comparison/execute.ts";
import { readJson } from "../support/files.ts";
import { gate, RECALL, ran, runWith, scored } from "../support/gate.ts";
import { codesFrom, problemsFrom } from "../support/host.ts";
import { SEQUENCE } from "../support/plans.ts";
import { score, vcfOf } from "../support/scoring.ts";

const SITES = [60, 80, 120];
const record = (at, rest) => `chr1 ${at} ${SEQUENCE[at - 1]} ${SEQUENCE[at - 1] === "A" ? "G" : "A"} PASS . ${rest}`;
/** The three truth sites of the test plan, with these sample columns. */
const sites = (format, values, samples = ["S"]) =>
  vcfOf(
    SITES.map((at, index) => record(at, `${format} ${[values].flat()[index] ?? values}`)),
    samples,
  );
const [reference, truth] = [`>chr1\n${SEQUENCE}\n`, sites("GT", "0/1")];
const family = sites("GT", ["0/1 0/0", "0/0 0/1", "0/0 0/1"], ["child", "mother"]);

describe.each(["allele", "haplotype"])("matching by %s", (match) => {
  const counts = async (input) => (await score({ truth, reference, match, ...input })).counts();
  const plan = (calls, edit = () => {}, files = {}) => [
    [],
    (it) => {
      it.evaluation.builtin = `${match}-match`;
      it.gate.thresholds = [{ ...RECALL, min: 1 }];
      edit(it);
    },
    { "data/truth.vcf": `${truth}\n`, "data/reads.txt": calls, ...files },
  ];

  it("counts only what the one sample carries, in score and in a plan", async () => {
    const uncalled = sites("GT", ["0/0", "./.", "0|0"]);
    expect(await counts({ query: truth })).toEqual([3, 0, 0]);
    expect(await counts({ query: uncalled })).toEqual([0, 0, 3]);
    expect(await counts({ truth: uncalled, query: truth })).toEqual([0, 3, 0]);
    expect((await gate(await ran(...plan(truth)))).ok).toBe(true);
    expect((await gate(await ran(...plan(uncalled)))).codes).toContain("gate_below_minimum");
  });

  it("asks which of several samples is meant, on either side, and lists them", async () => {
    expect(await counts({ query: family, sample: "child" })).toEqual([1, 0, 2]);
    for (const sets of [{ query: family }, { truth: family, query: truth }]) {
      const problems = await problemsFrom(() => counts(sets));
      expect(problems).toMatchObject([
        { code: "vcf_sample_needed", kind: "usage", excerpt: 'Its samples: "child", "mother"' },
      ]);
    }
    expect((await runWith(execute, scored(...plan(family)))).problems).toMatchObject([{ code: "vcf_sample_needed" }]);
  });

  it("lets the calls' sample pick the truth's, for each comparator of a plan as for score", async () => {
    expect(await counts({ truth: family, query: family, sample: "mother" })).toEqual([2, 0, 0]);
    const both = (it) => {
      it.inputs.again = { path: "again.vcf" };
      it.comparators = [
        { ...it.comparators[0], sample: "child" },
        { ...it.comparators[0], id: "other", callset_input: "again", sample: "mother" },
      ];
    };
    const { out } = await ran(...plan(family, both, { "data/truth.vcf": `${family}\n`, "again.vcf": `${family}\n\n` }));
    const totals = readJson(out, "scores.json").rows.filter(({ type, stratum }) => type === "all" && stratum === "all");
    expect(totals).toMatchObject([
      { tp: 1, fp: 0, fn: 0 },
      { tp: 2, fp: 0, fn: 0 },
    ]);
  });

  it("takes a sample's FT for a filter, also for the variants that must be detected", async () => {
    const calls = sites("GT:FT", ["0/1:PASS", "0/1:LowGQ;LowDP", "0/1"]);
    const result = await score({ truth, query: calls, reference, match });
    expect([result.counts(), result.skipped.filtered]).toEqual([[2, 0, 1], 1]);
    expect(await counts({ query: calls, query_filters: ["*"] })).toEqual([3, 0, 0]);
    const detecting = (at) => {
      const edit = (it) => {
        it.inputs.hotspots = { path: "hotspots.vcf" };
        it.gate = { thresholds: [{ ...RECALL, min: 0.5 }], must_detect: "hotspots" };
      };
      return ran(...plan(calls, edit, { "hotspots.vcf": vcfOf([record(at, "").trim()]) }));
    };
    expect((await gate(await detecting(60))).codes).toEqual([]);
    expect((await gate(await detecting(80))).codes).toEqual(["gate_not_detected"]);
  });

  it("counts the truth's symbolic alleles that reach into the regions as unscorable", async () => {
    const records = [
      "chr1 10 G <DEL> PASS END=70 GT 0/1",
      "chr1 10 G <INS> PASS SVLEN=99 GT 0/1",
      "chr1 60 C <DEL> PASS . GT 0/0",
    ];
    const unscorable = async (regions) =>
      (await score({ truth: vcfOf(records, ["S"]), query: truth, reference, match, regions })).truth.unscorable;
    expect([
      await unscorable("chr1\t0\t99\n"),
      await unscorable("chr1\t50\t99\n"),
      await unscorable("chr1\t70\t99\n"),
    ]).toEqual([2, 1, 0]);
  });

  it.each([
    ["a deletion", ["c 2 CTGTGB C", "c 2 CTGTGN C", "c 2 CTGTGC C"]],
    ["an insertion after it", ["c 7 B BTT", "c 7 N NTT", "c 7 C CTT", "c 7 c ctt"]],
    ["a deletion before it", ["c 5 TGB TB", "c 5 TGC TC", "c 5 TG T"]],
    ["a substitution of it", ["c 7 B A", "c 7 N A", "c 7 C A"]],
    ["a substitution around it", ["c 6 GBA ABT", "c 6 GCA ACT", "c 6 GNA ANT"]],
  ])("reads an ambiguous base as one, however it is spelt, in %s", async (_, spellings) => {
    const file = (it) =>
      vcfOf([`${it} PASS . GT 0/1`, ...(it === spellings[0] ? ["c 11 A G PASS . GT 0/1"] : [])], ["S"]);
    for (const spelling of spellings.slice(1)) {
      const { row } = await score({
        truth: file(spellings[0]),
        query: file(spelling),
        reference: ">c\nACTGTGBACCA\n",
        match,
      });
      expect([spelling, row().fp, row().fn]).toEqual([spelling, 0, 1]);
    }
  });

  it("refuses two files that mostly repeat each other, and takes shards that overlap a little", async () => {
    const part = (...places) =>
      vcfOf(
        places.map((at) => record(at, "GT 0/1")),
        ["S"],
      );
    expect(await counts({ query: { files: [part(60, 80), part(80, 120)] } })).toEqual([3, 0, 0]);
    expect(await counts({ query: { files: [part(60, 80, 120), part(120)] } })).toEqual([3, 0, 0]);
    for (const files of [
      [part(60, 80), part(60, 80, 120)],
      [part(1, 2, 3, 4, 5, 6, 7, 60, 80), part(5, 6, 7, 120)],
    ])
      expect(await codesFrom(() => counts({ query: { files } }))).toEqual(["callset_files_repeat"]);
  });
});

describe("--any-alt", () => {
  it("counts every ALT whatever the genotypes, by alleles", async () => {
    const result = await score({ truth, query: family, any_alt: true });
    expect([result.counts(), result.genotypes_compared]).toEqual([[3, 0, 0], false]);
    expect(await codesFrom(() => score({ truth, query: family, any_alt: true, match: "haplotype" }))).toEqual([
      "usage",
    ]);
  });

  it("is not needed for several samples that have no GT", async () => {
    expect((await score({ truth, query: sites("DP", "9 30", ["NORMAL", "TUMOR"]) })).counts()).toEqual([3, 0, 0]);
  });
});

describe("left-aligning", () => {
  it("takes linear time for a long duplication, and for many indels in one repeat", async () => {
    const unit = SEQUENCE.repeat(1000).slice(1);
    const sequence = `TG${unit}${"A".repeat(300_000)}C`;
    const end = 2 + unit.length;
    const many = Array.from({ length: 20_000 }, (_, index) => `c ${end + 15 * index + 1} AA A`);
    const sets = { truth: [`c 2 G G${unit}`, `c ${end} CA C`], query: [`c ${end} C C${unit}`, ...many] };
    const result = await score({ ...sets, reference: `>c\n${sequence}\n` });
    expect([result.counts(), result.skipped.duplicate]).toEqual([[2, 0, 0], 19_999]);
  });
});
