import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { tempFolder } from "../../support/files.ts";
import { score, vcfOf } from "../../support/scoring.ts";
import { breakend, deletion, GENOME, genotyped, insertion, REFERENCE, scoreSvs, symbolic } from "../../support/svs.ts";
import { describeWith } from "../../support/tools.ts";

const DEL = symbolic("DEL", 1000, 100);
const failure = (code) => ({ problems: [expect.objectContaining({ code })] });

describe("the structural variants that count", () => {
  it("are those within the size limits, and the rest are counted apart", async () => {
    const truth = ["c 10 A G", ...[49, 50, 50_000, 50_001].map((size, at) => symbolic("DEL", 1e5 * (at + 1), size))];
    const scored = await scoreSvs(truth, []);
    expect([scored.counts(), scored.truth.beyond_size_limits]).toEqual([[0, 0, 2], { too_small: 2, too_large: 1 }]);
    expect((await scoreSvs(truth, [], { sizemin: 49, sizemax: -1 })).counts()).toEqual([0, 0, 4]);
  });

  it("include a call from `sizefilt` up that matches, and never one under `sizemin` that does not", async () => {
    const [truth, query] = [[deletion(1000, 50)], [deletion(1000, 40), deletion(5000, 49), deletion(9000, 50)]];
    const scored = await scoreSvs(truth, query);
    expect([scored.counts(), scored.callsets[0].beyond_size_limits.too_small]).toEqual([[1, 1, 0], 1]);
    expect((await scoreSvs(truth, query, { sizefilt: 41 })).reasons[0]).toBe("truth FN size_limit");
  });

  it.each([
    ["./.", {}, "TP ."],
    [".", {}, "TP ."],
    ["0/1", {}, "TP ."],
    ["0/0", {}, "FN not_carried"],
    ["0/0", { any_alt: true }, "TP ."],
  ])("go by a GT of %s, given %j", async (gt, options, outcome) => {
    const { reasons } = await scoreSvs(genotyped([DEL, "1/1"]), genotyped([DEL, gt]), options);
    expect(reasons[0]).toBe(`truth ${outcome}`);
  });

  it("leave out filtered calls, and name the filter", async () => {
    const query = [symbolic("DEL", 1005, 100, "LowQual")];
    expect((await scoreSvs([DEL], query)).reasons).toEqual(["truth FN filtered:LowQual"]);
    expect((await scoreSvs([DEL], query, { query_filters: ["*"] })).counts()).toEqual([1, 0, 0]);
  });

  it("are each ALT that the sample carries, with its own SVLEN", async () => {
    const truth = genotyped(["c 1000 N <DEL>,<INS>,<INV> PASS SVLEN=100,400,900", "1/2"]);
    expect((await scoreSvs(truth, [DEL, symbolic("INS", 1000, 400)])).counts()).toEqual([2, 0, 0]);
  });

  it.each(["<CNV> PASS SVLEN=100", "<INS> PASS END=1000", "<DEL>", "N.", "<TRA> PASS CHR2=d;END=5000", "N[d:5000]"])(
    "do not include %s, which is unscorable",
    async (rest) => {
      const scored = await scoreSvs([`c 1000 N ${rest}`, DEL], [DEL]);
      expect([scored.counts(), scored.truth.unscorable]).toEqual([[1, 0, 0], 1]);
    },
  );

  it("may have N for REF, but no base that contradicts the reference", async () => {
    const [inserted, wrong] = ["A".repeat(60), GENOME[999] === "A" ? "C" : "A"];
    const scoreRef = (ref) =>
      scoreSvs([insertion(1000, inserted)], [`c 1000 ${ref} ${inserted}`], { reference: REFERENCE });
    expect((await scoreRef("N")).counts()).toEqual([1, 0, 0]);
    await expect(scoreRef(wrong)).rejects.toMatchObject(failure("ref_mismatch"));
    await expect(score({ query: ["c 1000 N NA"], reference: REFERENCE })).rejects.toMatchObject(
      failure("ref_mismatch"),
    );
  });

  it("are told apart by their INFO when two files of a callset are joined", async () => {
    const files = [[DEL], [DEL, symbolic("DEL", 1000, 900), symbolic("DEL", 7000, 100)]];
    const scored = await scoreSvs([DEL], { files });
    expect([scored.counts(), scored.skipped.duplicate]).toEqual([[1, 2, 0], 1]);
  });

  it("lie wholly within one interval of the regions", async () => {
    const within = (regions, more) => scoreSvs([DEL], [symbolic("DEL", 1001, 100)], { regions, ...more });
    expect((await within("c\t999\t1101\n")).counts()).toEqual([1, 0, 0]);
    expect((await within("c\t999\t1100\n")).reasons).toEqual(["truth FN outside_regions"]);
    const regions = "c\t1000\t2000\n";
    const straddling = await within(regions, { confident: regions });
    expect([straddling.counts(), straddling.truth.skipped.outside_regions]).toEqual([[0, 1, 0], 1]);
    expect(straddling.left_out.truth_variants).toBe(0);
    expect((await within(regions, { confident: "c\t0\t2000\n" })).left_out.truth_variants).toBe(1);
  });

  it("lie on the contigs that the truth declares, when it does and there are no regions", async () => {
    const query = [DEL, "decoy 1000 N <DEL> PASS SVLEN=100"];
    const declaring = (...names) =>
      vcfOf(
        [DEL],
        [],
        names.map((name) => `##contig=<ID=${name}>`),
      );
    const scored = await scoreSvs(declaring("c"), query);
    expect([scored.counts(), scored.skipped.outside_regions]).toEqual([[1, 0, 0], 1]);
    for (const truth of [declaring("c", "decoy"), declaring()])
      expect((await scoreSvs(truth, query)).counts()).toEqual([1, 1, 0]);
  });
});

describe("the rows of structural variants", () => {
  const truth = [DEL, symbolic("INS", 3000, 99), symbolic("INV", 5000, 10_000), breakend(18_000, "N[d:1[")];

  it("are by type, by size and by each stratification that an SV overlaps", async () => {
    const { rows } = await scoreSvs(truth, [DEL, symbolic("DUP", 19_000, 300)], {
      stratum: { middle: "c\t9000\t9001\n" },
    });
    const filled = rows.filter(({ tp, fp, fn }) => tp + fp + fn > 0);
    expect(filled.map(({ type, stratum, tp, fp, fn }) => `${type} ${stratum} ${[tp, fp, fn]}`)).toEqual([
      ...["sv all 1,1,3", "all all 1,1,3", "sv svtype:DEL 1,0,0", "sv svtype:INS 0,0,1", "sv svtype:DUP 0,1,0"],
      ...["sv svtype:INV 0,0,1", "sv svtype:BND 0,0,1", "sv size:50-99 0,0,1", "sv size:100-299 1,0,0"],
      ...["sv size:300-999 0,1,0", "sv size:10000+ 0,0,1", "sv middle 0,0,1"],
    ]);
  });

  it("hold the same truth whatever the calls", async () => {
    const sites = async (query) => (await scoreSvs(truth, query)).rows.map(({ tp, fn }) => tp + fn);
    for (const query of [truth, [symbolic("DUP", 3000, 120), breakend(5000, "N]c:15000]")]])
      expect(await sites(query)).toEqual(await sites([]));
  });

  it("take no option of theirs under another matcher", async () => {
    for (const match of [undefined, "allele"])
      await expect(score({ match, refdist: 10 })).rejects.toMatchObject(failure("usage"));
  });
});

describeWith(["bcftools"], "the annotated VCF of structural variants", () => {
  it("has each one's type, size and end, for bcftools to read", async () => {
    const annotated = join(tempFolder(), "annotated.vcf.gz");
    const query = genotyped([DEL, "./."], [symbolic("DEL", 1000, 900), "1/1"]);
    await scoreSvs(genotyped([DEL, "0|1"]), query, { annotated });
    const read = await execa("bcftools", ["query", "-f", "%POS %END %SVTYPE %SVLEN[ %GT:%BD:%BI]\n", annotated]);
    expect([read.stderr, ...read.stdout.split("\n")]).toEqual([
      "",
      "1000 1100 DEL 100 0/1:TP:. ./1:TP:.",
      "1000 1900 DEL 900 .:.:. 1/1:FP:wrong_size",
    ]);
  });
});
