import { BENCHLOCK, compare, run } from "./support/measure.js";
import { writeVariants } from "./support/variants.js";

const inputs = (suffix, reference = "ref.fa") =>
  `--truth truth${suffix} --query query${suffix} --reference ${reference}`.split(" ");
const score = (name, ...files) => ({
  name: `benchlock score, ${name}`,
  command: [...BENCHLOCK, "score", "--match", "allele", ...inputs(...files)],
});

// The `bin/benchlock.js` of version 0.1.0, which matches only alleles.
const { BENCHLOCK_BENCH_RELEASED: bin } = process.env;
const released = bin
  ? [{ name: "version 0.1.0, BGZF", command: [process.execPath, bin, "score", ...inputs(".vcf.gz")] }]
  : [];

// bcftools is spared writing and indexing the normalised files, which a real comparison would need.
const norm = (set) => `bcftools norm -m -any -f ref.fa -Ou ${set}.vcf.gz > /dev/null`;
const bcftools = {
  name: "bcftools norm on both in parallel, then stats",
  command: `${norm("truth")} & ${norm("query")}; wait $!; bcftools stats truth.vcf.gz query.vcf.gz`,
};

export default function (cwd) {
  writeVariants(cwd, { records: 2e6, contigs: 20, contigLength: 10e6 });
  run("for set in truth query; do (grep '^#' $set.vcf; grep -v '^#' $set.vcf | shuf) > $set.shuffled; done", cwd);
  compare(
    "2 million truth and 2 million query records, 200 Mb reference",
    [score("BGZF", ".vcf.gz"), bcftools, ...released, score("plain", ".vcf"), score("plain and unsorted", ".shuffled")],
    { cwd, target: "2.5x faster than bcftools, under 400 MB" },
  );

  writeVariants(cwd, { records: 2e6, contigs: 25, contigLength: 120e6 });
  run("ln -s ref.fa unindexed.fa", cwd);
  compare(
    "The same number of records, 3 Gb reference",
    [score("BGZF", ".vcf.gz"), bcftools, ...released, score("with no .fai", ".vcf.gz", "unindexed.fa")],
    { cwd, rounds: 3, target: "under 400 MB" },
  );

  writeVariants(cwd, { records: 20e6, contigs: 200, contigLength: 10e6 });
  compare("Ten times the first size", [score("BGZF", ".vcf.gz"), ...released], {
    cwd,
    rounds: 3,
    target: "at most ten times the time, under 600 MB",
  });
}
