import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { readText, tempFolder } from "../support/files.ts";
import { scorePaths } from "../support/scoring.ts";
import { CONFORMANCE_DATA, describeWith } from "../support/tools.ts";

const folder = join(CONFORMANCE_DATA ?? "", "haplotypes");
const rowsOf = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .slice(1)
    .map((line) => line.split("\t"));
const read = (path) => (path.endsWith(".gz") ? gunzipSync(readFileSync(path)).toString() : readText(path));

/** Each record's decision in the annotated VCF, in vcfeval's words. */
function decisions(annotated) {
  const words = { N: "IGN", UNK: "OUT", TP: "TP", FN: "FN", FP: "FP" };
  return rowsOf(read(annotated).replace(/^##.*\n/gm, "")).flatMap(
    ([contig, position, , ref, alt, , , , , ...samples]) =>
      samples.flatMap((sample, index) => {
        const [, decision, kind] = sample.split(":");
        const word = words[decision] + (kind === "am" && decision !== "TP" ? "_CA" : "");
        return decision === "." ? [] : [[["truth", "query"][index], contig, position, ref, alt, word].join(" ")];
      }),
  );
}

describeWith([{ "the conformance data": CONFORMANCE_DATA }], "against vcfeval's answers", () => {
  const cases = CONFORMANCE_DATA ? rowsOf(readText(join(folder, "counts.tsv"))) : [];

  it.each(cases)("agrees on each record of %s", async (name, truth_sample, sample, ...counts) => {
    const file = (base) => [base, `${base}.gz`].map((it) => join(folder, name, it)).find(existsSync);
    const annotated = join(tempFolder(), "annotated.vcf.gz");
    const files = { truth: [file("truth.vcf")], query: [file("query.vcf")], reference: file("ref.fa") };
    const result = await scorePaths({ ...files, regions: file("regions.bed"), truth_sample, sample, annotated });
    const ours = new Set(decisions(annotated).flat());
    const answers = rowsOf(read(file("answers.tsv"))).map((fields) => fields.join(" "));
    const givenUp = answers.filter((it) => it.endsWith("HARD"));
    // A record with no variant allele, such as a gVCF's block, has no line.
    const differing = answers.filter((it) => !ours.has(it) && !givenUp.includes(it) && !it.endsWith(" . IGN"));
    expect(differing).toEqual([]);

    const [tp, query_tp, fp, fn] = counts.map(Number);
    const row = result.row();
    const hard = (side) => givenUp.filter((it) => it.startsWith(side)).length;
    if (givenUp.length === 0) expect(row).toMatchObject({ tp, query_tp, fp, fn });
    expect([row.tp + row.fn, row.query_tp + row.fp]).toEqual([tp + fn + hard("truth"), query_tp + fp + hard("query")]);
  });
});
