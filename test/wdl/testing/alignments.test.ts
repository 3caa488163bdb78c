import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { contentTask } from "../../../src/wdl/testing/content.ts";
import { ROOT, tempFolder } from "../../support/files.ts";
import { describeWith } from "../../support/tools.ts";

const HEADER = "@HD\tVN:1.6\tSO:coordinate\n@SQ\tSN:c\tLN:40\n@SQ\tSN:d\tLN:40\n@RG\tID:g\tSM:TUMOR\n";
const READS = [
  "r2\t99\tc\t1\t60\t4M\t=\t9\t12\tACTT\tIIII\tRG:Z:g\tXA:i:1",
  "r2\t147\tc\t9\t60\t2M1I1M\t=\t1\t-12\tACAG\tIIII\tRG:Z:g",
  "r10\t0\td\t5\t60\t4M\t*\t0\t0\tACGT\tIIII\tRG:Z:g",
  "r11\t4\t*\t0\t0\t*\t*\t0\t0\tGGGG\tIIII\tRG:Z:g",
];
const sam = (reads = READS, header = HEADER) => `${header}${reads.join("\n")}\n`;
const REFERENCE = `>c\n${"ACGT".repeat(10)}\n>d\n${"ACGT".repeat(10)}\n`;

async function found(kind, path) {
  const { problems, found } = await contentTask.run({ kind, path }, () => {});
  return problems[0]?.message ?? found;
}

function written(text, flags, name = "out") {
  const cwd = tempFolder({ "ref.fa": REFERENCE, "in.sam": text });
  execFileSync("samtools", ["view", "-h", "-o", name, ...flags, "in.sam"], { cwd, stdio: "ignore" });
  return join(cwd, name);
}

const CRAM = ["-C", "-T", "ref.fa"];
const option = (text) => ["--output-fmt-option", text];

describeWith(["samtools", "bcftools"], "the content of", () => {
  test.each([
    ["a BAM", "bam_digest", ["-b"], ["-1"]],
    ["a SAM", "sam_digest", [], ["--no-PG"]],
    ["a CRAM", "cram_digest", CRAM, [...option("version=3.1"), ...option("seqs_per_slice=2")]],
    ["a CRAM with its reads' consensus", "cram_digest", ["-C", ...option("embed_ref=2")], option("level=9")],
    ["a CRAM with no reference", "cram_digest", ["-C", ...option("no_ref=1")], option("use_lzma=1")],
  ])(
    "%s follows its reads, order and samples, and not its encoding",
    async (_, kind, flags, encoding) => {
      const of = (text, more = []) => found(kind, written(text, [...flags, ...more]));
      const clean = await of(sam());
      expect(clean).toMatchObject({ records: 4, sort_order: "coordinate", read_groups: { g: "TUMOR" } });
      expect(await of(sam(), encoding)).toEqual(clean);
      expect(await of(sam().replace("TUMOR", "NORMAL"))).toEqual({ ...clean, read_groups: { g: "NORMAL" } });
      expect(await of(sam().replace("SO:coordinate", "SO:unknown"))).toEqual({ ...clean, sort_order: "unsorted" });
      expect((await of(sam([READS[2], READS[0], READS[1], READS[3]]))).sort_order).toBe("not_as_declared");
      const edits = [
        ["ACTT", "ACCT"],
        ["ACGT", "ACGA"],
        ["GGGG", "GGGT"],
        ["IIII", "IIIH"],
        ["XA:i:1", "XA:i:2"],
        ["2M1I1M", "1M1I2M"],
        ["\t60", "\t59"],
        ["r10", "r12"],
        ["d\t5", "c\t13"],
        ["\t12\t", "\t13\t"],
      ];
      for (const edit of edits) expect((await of(sam().replace(...edit))).sha256, edit[1]).not.toBe(clean.sha256);
      const path = written(sam(), flags);
      const whole = readFileSync(path);
      for (const length of [0, whole.length - 38, whole.length - 20]) {
        writeFileSync(path, whole.subarray(0, length));
        expect(await found(kind, path)).not.toMatchObject({ sha256: clean.sha256 });
      }
    },
    30_000,
  );

  test("reads sorted by name has that order, whether numbers count as numbers or as text", async () => {
    const byName = (order) =>
      sam(
        order.map((at) => READS[at]),
        HEADER.replace("coordinate", "queryname"),
      );
    const orderOf = async (order) => (await found("bam_digest", written(byName(order), ["-b"]))).sort_order;
    expect([await orderOf([0, 1, 2, 3]), await orderOf([2, 3, 0, 1])]).toEqual(["queryname", "queryname"]);
    expect(await orderOf([3, 2, 0, 1])).toBe("not_as_declared");
  });

  test("a BAM keeps the digest that fixtures have recorded", async () => {
    expect(await found("bam_digest", join(ROOT, "fixtures/bam-qc/pairs.bam"))).toMatchObject({
      sha256: "5f67f2890b2d41d07692c4fdab34bdf108c2cef985886cb865d5c52a13eadf36",
    });
  });

  test("an index is what it covers, and one that is empty or cut short has none", async () => {
    const [bam, cram] = [written(sam(), ["-b"], "a.bam"), written(sam(), CRAM, "a.cram")];
    const vcf = join(tempFolder(), "a.vcf.gz");
    const input =
      "##fileformat=VCFv4.2\n##contig=<ID=c>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\nc\t1\t.\tA\tG\t.\t.\t.\n";
    execFileSync("bcftools", ["view", "-Oz", "-o", vcf], { input });
    for (const [tool, flags, file, ending, covered] of [
      ["samtools", [], bam, ".bai", { references: 2, records: 3 }],
      ["samtools", ["-c"], bam, ".csi", { references: 2, records: 3 }],
      ["samtools", [], cram, ".crai", { references: 2 }],
      ["bcftools", ["-t"], vcf, ".tbi", { references: 1, records: 1 }],
      ["bcftools", [], vcf, ".csi", { references: 1, records: 1 }],
    ]) {
      execFileSync(tool, ["index", ...flags, file]);
      expect(await found("index", file + ending)).toEqual(covered);
      for (const broken of [readFileSync(file + ending).subarray(0, 30), "", "text\n"]) {
        writeFileSync(file + ending, broken);
        expect(await found("index", file + ending)).toMatch(/cut short|is empty|is not a/);
      }
    }
  });
});
