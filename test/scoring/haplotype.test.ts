import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { benchlock, start } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/files.ts";
import { gate, RECALL, ran } from "../support/gate.ts";
import { codesFrom, problemsFrom } from "../support/host.ts";
import { lockbox } from "../support/lockbox.ts";
import { precomputed, SEQUENCE } from "../support/plans.ts";
import { score, vcfOf } from "../support/scoring.ts";
import { describeWith } from "../support/tools.ts";

//                      1234567890123456789012
const reference = `>c\nGTCAAAATGCACACATTGACGT${"CATGGTACCGTTAGCAATGC".repeat(10)}\n`;

/** Records of `POS REF ALT GT [FILTER [QUAL [DP]]]`, as a file. */
function vcf(records, contig = "c") {
  const lines = records.map((record) => {
    const [position, ref, alt, gt, filter = "PASS", quality = ".", depth = "."] = record.split(" ");
    return [contig, position, ".", ref, alt, quality, filter, ".", "GT:DP", `${gt}:${depth}`].join("\t");
  });
  return vcfOf([], ["S"]) + lines.map((line) => `${line}\n`).join("");
}

const match = (truth, query, input) => score({ truth: vcf(truth), query: vcf(query), reference, ...input });
const tally = ({ row }) => [row().tp, row().query_tp, row().fp, row().fp_genotype, row().fn];

describe("genotypes", () => {
  it.each([
    ["a wrong zygosity is one FN and one FP", ["1 G A 0/1"], ["1 G A 1/1"], [0, 0, 1, 1, 1]],
    ["phase is ignored", ["1 G A 0|1", "3 C T 1|0"], ["1 GTC ATT 0/1"], [2, 1, 0, 0, 0]],
    ["a haploid call is homozygous", ["1 G A 1/1"], ["1 G A 1"], [1, 1, 0, 0, 0]],
    [
      "a tetraploid record matches by its alleles",
      ["1 G A 1/1", "9 G T 0/0/1/1"],
      ["1 G A 0/0/0/1", "9 G T 1/1"],
      [2, 2, 0, 0, 0],
    ],
    ["a half call is heterozygous", ["1 G A 0/1", "9 G T 1/1"], ["1 G A ./1", "9 G T 1/."], [1, 1, 1, 1, 1]],
    ["a star changes nothing", ["1 G A 0/1"], ["1 G A,* 1/2"], [1, 1, 0, 0, 0]],
    ["1/2 is two heterozygous records", ["1 G A,T 1/2"], ["1 G T 0/1", "1 G A 0/1"], [1, 2, 0, 0, 0]],
    ["an indel moves along its repeat", ["9 GCA G 1/1"], ["13 ACA A 1/1"], [1, 1, 0, 0, 0]],
    [
      "a SNV may lie in the other haplotype's deletion",
      ["7 ATGC A 0/1", "9 G T 0/1"],
      ["7 ATGC A,ATTC 1/2"],
      [2, 1, 0, 0, 0],
    ],
    ["calls that undo each other match nothing", ["20 C T 0/1"], ["3 CA C 1/1", "7 A AA 1/1"], [0, 0, 2, 0, 1]],
    ["another allele is no genotype error", ["1 G A 0/1"], ["1 G T 0/1"], [0, 0, 1, 0, 1]],
  ])("%s", async (_, truth, query, counts) => {
    expect(tally(await match(truth, query))).toEqual(counts);
  });

  it("are not compared under --ignore-zygosity, where spelling still does not matter", async () => {
    const result = await match(["1 G A 0/1", "9 GCA G 0/1"], ["1 G A 1/1", "13 ACA A 1/1"], { ignore_zygosity: true });
    expect([tally(result), result.genotypes_compared]).toEqual([[2, 2, 0, 0, 0], false]);
  });

  it.each(["", ",<NON_REF>", ",<*>"])(
    "place an insertion after its padding base, with the ALTs CGG%s",
    async (more) => {
      const falseCalls = async (end) =>
        (await match(["1 G A 0/1"], [`3 C CGG${more} 0/1`], { regions: `c\t0\t${end}\n` })).row().fp;
      expect([await falseCalls(3), await falseCalls(4)]).toEqual([0, 1]);
    },
  );

  it("of higher ploidy are matched by their alleles, and counted as such", async () => {
    const result = await match(["1 G A 0/1", "9 G T 0/1"], ["1 G A,C 0/1/2", "9 G C 0/0/1"]);
    expect([tally(result), result.callsets[0].by_alleles]).toEqual([[1, 1, 1, 0, 1], 2]);
    expect(result.outcomes[1]).toBe("c 1 G A,C TP query snv by_alleles 0/1 0/1/2 . . .");
  });

  it("cannot be left out of a call to escape the comparison", async () => {
    const [whole, bare] = [
      vcf(["1 G A 0/1", "9 G T 0/1"]),
      vcf(["1 G A 0/1", "9 G T 0/1"]).replace(/GT:DP\t0\/1:.\n$/, "DP\t9\n"),
    ];
    expect(tally(await score({ truth: whole, query: bare, reference }))).toEqual([1, 1, 1, 1, 1]);
    expect(tally(await score({ truth: bare, query: whole, reference }))).toEqual([2, 2, 0, 0, 0]);
    const sets = { truth: whole, query: ["c 1 G A"], reference };
    expect(await codesFrom(() => score({ ...sets, match: "haplotype" }))).toEqual(["genotypes_absent"]);
    expect((await score(sets)).genotypes_compared).toBe(false);
  });

  it("need a reference, and the message gives both remedies", async () => {
    const sets = { truth: vcf(["1 G A 0/1"]), query: vcf(["1 G A 1/1"]) };
    const [problem] = await problemsFrom(() => score(sets));
    expect(problem).toMatchObject({
      code: "reference_needed",
      kind: "usage",
      hint: expect.stringMatching(/--reference.*--match allele/),
    });
    expect((await score({ ...sets, match: "allele" })).counts()).toEqual([1, 0, 0]);
  });

  it("are matched in an allele of any length", async () => {
    const unit = SEQUENCE.repeat(20);
    const sets = { truth: vcf([`1 T T${unit} 0/1`]), query: vcf([`${unit.length + 1} C C${unit} 0/1`]) };
    expect(tally(await score({ ...sets, reference: `>c\nT${unit}GG\n` }))).toEqual([1, 1, 0, 0, 0]);
  });
});

describe("rows", () => {
  it("put each side's record in its own type and zygosity", async () => {
    const { row } = await match(["1 G A 1/1", "3 CA C 1/1", "20 C T 0/1"], ["1 GTCA ATC 1/1", "20 C T 1/1"]);
    expect(row("snv")).toMatchObject({ tp: 1, query_tp: 0, fn: 1, fp: 1 });
    expect(row("indel", "size:1-5")).toMatchObject({ tp: 1, query_tp: 1, fn: 0, fp: 0 });
    expect(row("all", "gt:het")).toMatchObject({ tp: 0, fn: 1, fp: 0 });
    expect(row("all", "gt:hom")).toMatchObject({ tp: 2, fn: 0, fp: 1, fp_genotype: 1 });
  });

  it("place a matched call where its truth record lies, for the regions and for a stratification", async () => {
    const sets = [["9 GCA G 0/1"], ["13 ACA A 0/1"]];
    const [early, late] = ["c\t0\t11\n", "c\t12\t22\n"];
    expect(tally(await match(...sets, { regions: early }))).toEqual([1, 1, 0, 0, 0]);
    expect(tally(await match(...sets, { regions: late }))).toEqual([0, 0, 0, 0, 0]);
    const { row } = await match(...sets, { stratum: { early, late } });
    expect([row("all", "early").query_tp, row("all", "late").query_tp]).toEqual([1, 0]);
  });
});

describe("a region with too many phasings", () => {
  it("takes time in proportion to its records, in a repeat of any length", async () => {
    const deletions = (shift) => Array.from({ length: 2000 }, (_, at) => `${10 + 100 * at + shift} AA A 0/1`);
    const result = await match(deletions(0), deletions(30), { reference: `>c\nG${"A".repeat(300_000)}CGT\n` });
    const { tp, fn } = result.row();
    expect([tp + fn, result.callsets[0].too_complex.fn]).toEqual([2000, fn]);
  });

  it("is not made by a long deletion with many variants on its other haplotype", async () => {
    const sequence = SEQUENCE.repeat(20);
    const inside = Array.from({ length: 99 }, (_, at) => `${60 + 60 * at} C T 0/1`);
    const truth = [`1 ${sequence.slice(0, 5940)} A 0/1`, ...inside];
    const result = await match(truth, truth.slice(0, -2).concat(truth.at(-1)), {
      reference: `>c\n${sequence.slice(0, 5940)}TTGGA\n`,
    });
    expect([tally(result), result.warnings]).toEqual([[99, 99, 0, 0, 1], []]);
  });

  const repeat = `>c\nGT${"AC".repeat(200)}GGTCATTGCA\n`;
  const insertions = (shift) =>
    Array.from({ length: 40 }, (_, at) => `${4 + 4 * at + shift} C C${"AC".repeat(1 + ((at * at + shift) % 37))} 0/1`);

  it("matches what is identical, counts the rest as errors, and says where", async () => {
    const [truth, query] = [0, 2].map((shift) => [...insertions(shift), "5 A T 0/1", "410 G A 0/1"]);
    const result = await match(truth, query, { reference: repeat });
    const { tp, fn, query_tp, fp } = result.row();
    expect([tp + fn, query_tp + fp]).toEqual([42, 42]);
    expect(result.alleles).toEqual(expect.arrayContaining(["c 5 A T TP", "c 410 G A TP"]));
    const { too_complex } = result.callsets[0];
    expect(too_complex.fn).toBeGreaterThan(5);
    expect(result.outcomes.filter((it) => it.includes("too_complex"))).toHaveLength(too_complex.fn + too_complex.fp);
    expect(result.warnings).toMatchObject([{ code: "region_too_complex", excerpt: expect.stringMatching(/^c:5-\d+/) }]);
  });
});

const TRUTH = ["1 G A 0/1", "9 GCA G 0/1", "20 C T 1/1", "63 C G 0/1", "103 C G 0/1", "143 C G 0/1", "183 C G 0/1"];
const CALLS = [
  ...["1 G A 0/1 PASS 50 31", "13 ACA A 0/1 PASS 40 32", "20 C T 0/1 PASS 30 33", "64 A T 0/1 PASS 20 34"],
  ...["103 C G 0/1 LowQual 3 35", "143 C G 0/0 PASS 1 36", "222 C G 1/1 PASS 10.5 37"],
];

describe("outcomes", () => {
  it("say why, with the call's genotype, quality and depth, and add up to the rows", async () => {
    const result = await match(TRUTH, CALLS);
    expect(result.outcomes).toEqual([
      "c 1 G A TP truth snv . 0/1 0/1 50 31 .",
      "c 1 G A TP query snv . 0/1 0/1 50 31 .",
      "c 9 GCA G TP truth indel . 0/1 0/1 40 32 .",
      "c 13 ACA A TP query indel . 0/1 0/1 40 32 .",
      "c 20 C T FN truth snv wrong_genotype 1/1 0/1 30 33 gt:hom",
      "c 20 C T FP query snv wrong_genotype 1/1 0/1 30 33 gt:het",
      "c 63 C G FN truth snv wrong_allele 0/1 0/1 20 34 gt:het",
      "c 64 A T FP query snv wrong_allele 0/1 0/1 20 34 gt:het",
      "c 103 C G FN truth snv filtered:LowQual 0/1 0/1 3 35 gt:het",
      "c 143 C G FN truth snv not_carried 0/1 0/0 1 36 gt:het",
      "c 183 C G FN truth snv absent 0/1 . . . gt:het",
      "c 222 C G FP query snv absent . 1/1 10.5 37 gt:hom",
    ]);
    expect(tally(result)).toEqual([2, 2, 3, 1, 5]);
  });

  it("give the same reasons under the allele matcher, in which a true allele has one line", async () => {
    const { outcomes } = await match(TRUTH, CALLS, { match: "allele" });
    expect(outcomes.map((line) => line.split(" ").slice(4, 8).join(" "))).toEqual([
      ...[
        "TP both snv .",
        "TP both indel .",
        "TP both snv .",
        "FN truth snv wrong_allele",
        "FP query snv wrong_allele",
      ],
      ...["FN truth snv filtered:LowQual", "FN truth snv not_carried", "FN truth snv absent", "FP query snv absent"],
    ]);
  });

  it("are not left behind by a run that fails", async () => {
    const cwd = tempFolder({ "ref.fa": reference, "truth.vcf": vcf(TRUTH), "calls.vcf": vcf(["1 T A 0/1"]) });
    const args =
      "score --truth truth.vcf --query calls.vcf --reference ref.fa --outcomes o.tsv --annotated o.vcf.gz".split(" ");
    expect((await benchlock(args, { cwd })).codes).toEqual(["ref_mismatch"]);
    writeFiles(cwd, { "calls.vcf": vcf(CALLS) });
    expect((await start(args, { cwd })).stdout).toMatch(/^Found 2 of 7 .*\(genotypes compared\)\n/);
  });
});

describeWith(["bcftools", "tabix"], "the annotated VCF", () => {
  it("is GA4GH's, in order and indexable, though the files were unsorted or BCF", async () => {
    const [cwd, header] = [tempFolder(), /^##fileformat.*\n/];
    const declared =
      '$&##contig=<ID=c>\n##FILTER=<ID=LowQual,Description="">\n##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n##FORMAT=<ID=DP,Number=1,Type=Integer,Description="">\n';
    await execa({ cwd, input: vcf(CALLS.toReversed()).replace(header, declared) })`bcftools view -Ob -o calls.bcf`;
    const annotated = join(cwd, "out.vcf.gz");
    await score({
      truth: vcf(TRUTH),
      query: readFileSync(join(cwd, "calls.bcf")),
      reference,
      regions: "c\t0\t200\n",
      annotated,
    });
    await execa`tabix ${annotated}`;
    const { stdout, stderr } =
      await execa`bcftools query -r c -s TRUTH,QUERY -f ${"%POS[ %GT:%BD:%BK]\n"} ${annotated}`;
    expect([stderr, ...stdout.split("\n")]).toEqual([
      ...["", "1 0/1:TP:gm 0/1:TP:gm", "9 0/1:TP:gm .:.:.", "13 .:.:. 0/1:TP:gm", "20 1/1:FN:am 0/1:FP:am"],
      ...["63 0/1:FN:lm .:.:.", "64 .:.:. 0/1:FP:lm", "103 0/1:FN:. 0/1:N:.", "143 0/1:FN:. 0/0:N:."],
      ...["183 0/1:FN:. .:.:.", "222 .:.:. 1/1:UNK:."],
    ]);
  });
});

describe("the curve", () => {
  const pointsOf = ({ curves }) => curves.find(({ type }) => type === "all").points;

  it("gives at each point the scores of the calls from that quality up", async () => {
    const points = pointsOf(await match(TRUTH, CALLS));
    expect(points.map(({ min }) => min)).toEqual([50, 40, 30, 20, 10.5]);
    for (const { min, ...point } of points) {
      const kept = CALLS.filter((call) => Number(call.split(" ")[5]) >= min);
      expect((await match(TRUTH, kept)).row()).toMatchObject(point);
    }
  });

  it("loses a truth record with the weakest of the calls that spell it", async () => {
    const points = pointsOf(await match(["1 GTC ATT 1/1"], ["1 G A 1/1 PASS 90", "3 C T 1/1 PASS 7"]));
    expect(points).toEqual([{ min: 7, tp: 1, fp: 0, recall: 1, precision: 1 }]);
  });

  it("can be over another field, and says when no call has it", async () => {
    expect(pointsOf(await match(TRUTH, CALLS, { curve_field: "FORMAT/DP" })).map(({ min }) => min)).toEqual([
      37, 34, 33, 32, 31,
    ]);
    expect(await match(TRUTH, CALLS, { curve_field: "INFO/NONE" })).toMatchObject({
      curves: [],
      warnings: [{ code: "curve_field_absent" }],
    });
  });
});

describe("in a plan", () => {
  const file = (...records) => vcf(records, "chr1");
  const truth = file("60 C A 0/1", "62 C T 0/1", "80 T A 1/1", "120 C A 0/1");
  const perfect = file("60 CAC AAT 0/1 PASS 9", "80 T A 1/1 PASS 9", "120 C A 0/1 PASS 9");
  const mistyped = perfect.replace("1/1", "0/1");
  const byHaplotypes = (it) => {
    it.evaluation = { builtin: "haplotype-match" };
    it.gate = { thresholds: [{ ...RECALL, min: 0.7 }] };
  };
  const run = (calls, edit, files) =>
    ran([], (it) => [byHaplotypes(it), edit?.(it)], { "data/truth.vcf": truth, "data/reads.txt": calls, ...files });

  it("names the variant that a wrong genotype lost since the baseline", async () => {
    const { output, report } = await gate(await run(mistyped), { baseline: (await run(perfect)).out });
    expect(output.changes).toMatchObject([{ lost: { count: 1, alleles: ["chr1:80 T>A"] }, gained: { count: 0 } }]);
    expect(report.title).toMatch(/\(genotypes compared\)$/);
  });

  it("keeps both outcome files as patient data, and the curve in the scores", async () => {
    const { out, manifest } = await run(perfect, (it) => delete it.data);
    const restricted = manifest().files.filter(({ disclosure }) => disclosure === "restricted");
    expect(restricted.map(({ path }) => path)).toEqual(["outcomes/mine.alleles.tsv", "outcomes/mine.vcf.gz"]);
    expect(readJson(out, "scores.json").curves[0].points).toMatchObject([{ min: 9, recall: 1 }]);
  });

  it.each([
    ["a listed SNV inside a longer call", vcfOf(["chr1 62 C T"]), perfect, 0],
    ["a listed change that two calls spell", vcfOf(["chr1 60 CAC AT"]), file("59 TC T 0/1", "62 C T 0/1"), 0],
    ["each ALT of a listed record", vcfOf(["chr1 120 C A,G"]), perfect, 1],
    ["the listed genotype", file("80 T A 1/1"), perfect, 0],
    ["no other genotype than the listed one", file("80 T A 1/1"), mistyped, 1],
  ])("must detect %s", async (_, list, calls, missed) => {
    const edit = (it) => {
      it.inputs.list = { path: "list.vcf" };
      it.gate.must_detect = "list";
    };
    expect(
      readJson((await run(calls, edit, { "list.vcf": list })).out, "scores.json").callsets[0].must_detect.missed,
    ).toBe(missed);
  });

  it("tells callsets apart by genotype in a lockbox, which releases no curve", async () => {
    const edit = (it) => {
      byHaplotypes(it);
      it.comparators = [precomputed("mine", { slot: "calls" })];
    };
    const box = await lockbox({ edit, files: { "data/truth.vcf": truth } });
    const evaluate = async (calls) => {
      const slot = { calls: join(tempFolder({ "calls.vcf": calls }), "calls.vcf") };
      return readJson((await box.evaluate([await box.freeze({ slot })])).out, "scores.json");
    };
    const [first, second] = [await evaluate(perfect), await evaluate(mistyped)];
    expect([first.rows[0].tp, second.rows[0].tp, second.rows[0].fp_genotype]).toEqual([4, 3, 1]);
    expect(second).toMatchObject({ genotypes_compared: true });
    expect(second).not.toHaveProperty("curves");
    await evaluate(mistyped.replaceAll("\t9\t", "\t8\t"));
    expect(box.openings()).toBe(2);
  });
});
