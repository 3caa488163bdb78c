import { benchlock } from "./cli.ts";
import { tempFolder } from "./files.ts";
import { FILES } from "./plans.ts";
import { every, genotyped } from "./studies.ts";

export const SHEET = `sample,truth,regions,callset,query,group
A1,a/truth.vcf,a/regions.bed,old,a/1.old.vcf,a
A1,a/truth.vcf,a/regions.bed,new,a/1.new.vcf,a
A2,a/truth.vcf,a/regions.bed,old,a/2.old.vcf,a
A2,a/truth.vcf,a/regions.bed,new,a/2.new.vcf,a
B,b/truth.vcf,b/regions.bed,old,b/old.vcf,
B,b/truth.vcf,b/regions.bed,new,b/new.vcf,
`;

/** `a` has 20 truth variants and `b` has four. `old` finds only two of those four, and mistypes one of `A1`'s. */
export const COMPARED = {
  "ref.fa": FILES["data/ref.fa"],
  "study/sheet.csv": SHEET,
  "study/a/truth.vcf": genotyped(every(10, 20), "TRUTH"),
  "study/a/regions.bed": "chr1\t0\t200\n",
  "study/a/1.old.vcf": genotyped([[10, "1/1"], ...every(15, 19)]),
  "study/a/1.new.vcf": genotyped(every(10, 20)),
  "study/a/2.old.vcf": genotyped(every(10, 19)),
  "study/a/2.new.vcf": genotyped([...every(10, 20), 150]),
  "study/b/truth.vcf": genotyped(every(202, 4), "TRUTH"),
  "study/b/regions.bed": "chr1\t100\t300\n",
  "study/b/old.vcf": genotyped(every(202, 2)),
  "study/b/new.vcf": genotyped(every(202, 4)),
  "strata/all.tsv": "early\tbeds/early.bed\n",
  "strata/beds/early.bed": "chr1\t0\t50\n",
};

export const ONE_SAMPLE = "--reference ref.fa --truth study/a/truth.vcf --regions study/a/regions.bed";

/** A folder with `COMPARED`, and a way to run a command line in it. */
export function comparing(files = {}) {
  const cwd = tempFolder({ ...COMPARED, ...files });
  return { cwd, run: (line) => benchlock(line.split(" "), { cwd }) };
}

export const snvs = ({ rows }, wanted) =>
  rows.find((row) => Object.entries({ type: "snv", stratum: "all", ...wanted }).every(([key, it]) => row[key] === it));
