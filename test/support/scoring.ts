import { join } from "node:path";
import scoreCommand from "../../src/commands/comparison/score.ts";
import { readText, tempFolder } from "./files.ts";
import { testHost } from "./host.ts";

/** A VCF from records with spaces for tabs: `CHROM POS REF ALT [FILTER [INFO [FORMAT SAMPLE…]]]`. */
export function vcfOf(records, samples = [], meta = []) {
  const lines = records.map((record) => {
    const [contig, position, ref, alt, filter = "PASS", info = ".", ...rest] = record.split(" ");
    return [contig, position, ".", ref, alt, ".", filter, info, ...rest].join("\t");
  });
  const columns = [
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO",
    ...(samples.length > 0 ? ["FORMAT", ...samples] : []),
  ];
  return ["##fileformat=VCFv4.2", ...meta, columns.join("\t"), ...lines, ""].join("\n");
}

/** Runs `score` on paths, in this process. `outcomes` has each line with spaces for tabs, and `alleles` its start, such as `c 5 A G TP`. */
export async function scorePaths(input) {
  const outcomes = join(tempFolder(), "outcomes.tsv");
  const result = await scoreCommand.run(scoreCommand.input.parse({ ...input, outcomes }), testHost());
  const row = (type = "all", stratum = "all") => result.rows.find((it) => it.type === type && it.stratum === stratum);
  const lines = readText(outcomes)
    .split("\n")
    .slice(1, -1)
    .map((line) => line.split("\t"));
  return {
    ...result,
    row,
    counts: (...key) => [row(...key).tp, row(...key).fp, row(...key).fn],
    skipped: result.callsets[0].skipped,
    outcomes: lines.map((fields) => fields.join(" ")),
    alleles: lines.map((fields) => fields.slice(0, 5).join(" ")),
  };
}

/** Runs `score` on contents. A truth or query is a list of records, or a whole file's text or bytes. */
export function score({ truth = [], query = [], stratum = {}, ...input }) {
  const file = (content) => join(tempFolder({ file: Array.isArray(content) ? vcfOf(content) : content }), "file");
  const files = ["regions", "confident", "reference"]
    .filter((name) => name in input)
    .map((name) => [name, file(input[name])]);
  return scorePaths({
    ...input,
    ...Object.fromEntries(files),
    truth: (truth.files ?? [truth]).map(file),
    query: (query.files ?? [query]).map(file),
    stratum: Object.fromEntries(Object.entries(stratum).map(([name, bed]) => [name, file(bed)])),
  });
}
