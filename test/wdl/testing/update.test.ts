import { expect, test } from "vitest";
import { readJson, readText, writeFiles } from "../../support/files.ts";
import { describeWith } from "../../support/tools.ts";
import { fixtureSuite, outcomes, taskWdl } from "../../support/wdl.ts";

const SAM = [
  "@SQ SN:c LN:100",
  "@RG ID:g SM:TUMOR",
  "b 0 c 50 60 1M * 0 0 A I RG:Z:g",
  "a 0 c 10 60 1M * 0 0 A I RG:Z:g",
  "",
]
  .join("\n")
  .replaceAll(" ", "\t");
const VCF =
  "##fileformat=VCFv4.2\n##contig=<ID=c>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\nc\t1\t.\tA\tG\t.\t.\t.\n";
const FILES = { bam: "o.bam", bai: "o.bam.bai", sam: "o.sam", cram: "o.cram", bcf: "o.bcf", log: "o.log" };

const pipeline = (fault = "") => ({
  inputs: "File reads  File calls",
  command: `set -e; samtools sort -o o.bam ~{reads}; samtools index o.bam; samtools view -h -o o.sam o.bam
    samtools view -C --output-fmt-option no_ref=1 -o o.cram o.bam; bcftools view -Ob -o o.bcf ~{calls}; echo done > o.log
    ${fault}`,
  outputs: Object.entries(FILES)
    .map(([name, file]) => `File ${name} = "${file}"`)
    .join("\n"),
});

describeWith(["miniwdl", "bwrap", "samtools", "bcftools"], "--update", () => {
  test("records what catches each broken output", async () => {
    const suite = await fixtureSuite({
      good: {
        wdl: pipeline(),
        data: { "in.sam": SAM, "in.vcf": VCF },
        inputs: { reads: { $fixture: "in.sam" }, calls: { $fixture: "in.vcf" } },
      },
    });
    expect(await suite.test({ update: true })).toMatchObject({ problems: [], warnings: [] });
    const faults = {
      unsorted: ["samtools view -b -o o.bam ~{reads}", /for bam.*differs in: sort_order$/ms],
      renamed: ["sed s,TUMOR,NORMAL, ~{reads} | samtools sort -o o.bam", /for bam.*differs in: read_groups$/ms],
      "empty-index": [": > o.bam.bai", /for bai.*is empty/s],
      "other-index": ["samtools view -H -b -o h.bam o.bam; samtools index h.bam o.bam.bai", /references, records/],
      "empty-bcf": [": > o.bcf", /for bcf.*not a VCF or BCF/s],
      "other-bcf": ["sed '$s,G,T,' ~{calls} | bcftools view -Ob -o o.bcf", /for bcf/],
      "empty-cram": [": > o.cram", /for cram/],
      "short-sam": ["sed -i '$d' o.sam", /for sam/],
      "empty-log": [": > o.log", /for log.*is empty/s],
    };
    const recorded = readJson(suite.folder, "good/fixture.json");
    for (const [id, [fault]] of Object.entries(faults)) {
      writeFiles(suite.folder, {
        [`good/${id}.wdl`]: taskWdl(pipeline(fault)),
        [`good/${id}.fixture.json`]: { ...recorded, id, source: { wdl: `${id}.wdl` } },
      });
    }
    const result = await suite.test();
    expect(outcomes(result).good).toBe("passed");
    for (const [id, [, said]] of Object.entries(faults))
      expect(result.problems.filter(({ message }) => message.startsWith(`${id}:`))).toMatchObject([
        { code: "assertion_failed", message: expect.stringMatching(said) },
      ]);
  }, 90_000);

  const varying = {
    command: "date +%s > second; date +%F > day; echo $RANDOM$RANDOM > random; echo same > same",
    outputs: `File second = "second"  File day = "day"  File same = "same"
      String random = read_string("random")  Pair[Int, String] pair = (1, read_string("random"))`,
  };

  test("records nothing that differs between two runs, or between two days", async () => {
    const suite = await fixtureSuite({ varying: { wdl: varying } });
    const { problems, warnings } = await suite.test({ update: true });
    expect(problems).toEqual([]);
    expect(warnings.map(({ message }) => /output (\S+) differs/.exec(message)[1])).toEqual([
      "day",
      "pair",
      "pair[right]",
      "random",
      "second",
    ]);
    expect(readJson(suite.folder, "varying/fixture.json").assertions).toMatchObject([
      { kind: "not_empty", output: "second" },
      { kind: "not_empty", output: "day" },
      { kind: "file_digest", output: "same" },
      { kind: "value_equals", output: "pair[left]", expected: 1 },
    ]);
    expect(outcomes(await suite.test())).toEqual({ varying: "passed" });
  }, 60_000);

  test("fails, and writes nothing, where the author asked for such a value", async () => {
    const asking = (output) => ({ wdl: varying, assertions: [{ kind: "file_digest", output }] });
    const suite = await fixtureSuite({ second: asking("second"), same: asking("same") });
    const before = readText(suite.folder, "second/fixture.json");
    expect(outcomes(await suite.test({ update: true }))).toEqual({ second: "output_unstable", same: "updated" });
    expect(readText(suite.folder, "second/fixture.json")).toBe(before);
  }, 60_000);

  test("records each file of a folder", async () => {
    const wdl = (text) =>
      taskWdl({ command: `mkdir -p d/e; echo ${text} > d/e/f`, outputs: 'Directory d = "d"' }).replace(
        "1.1",
        "development",
      );
    const suite = await fixtureSuite({ folder: { wdl: wdl("one") } });
    await suite.test({ update: true });
    expect(outcomes(await suite.test())).toEqual({ folder: "passed" });
    writeFiles(suite.folder, { "folder/main.wdl": wdl("two") });
    expect(outcomes(await suite.test())).toEqual({ folder: "assertion_failed" });
  }, 60_000);
});
