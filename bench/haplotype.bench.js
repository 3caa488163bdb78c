import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeDense, writeDiploid } from "./support/diploid.js";
import { BENCHLOCK, compare, onPath, run } from "./support/measure.js";

const FILES = [
  "--truth",
  "truth.vcf.gz",
  "--query",
  "query.vcf.gz",
  "--reference",
  "ref.fa",
  "--regions",
  "regions.bed",
];
const score = (name, ...more) => ({
  name: `benchlock score${name}`,
  command: [...BENCHLOCK, "score", ...FILES, ...more],
});

/** Times `score` and, when it is on PATH, vcfeval, whose reference is formatted beforehand. Prints the counts of both. */
function against(title, cwd, { target, more = [] }) {
  const rtg = "rtg vcfeval -b truth.vcf.gz -c query.vcf.gz -e regions.bed -t ref.sdf -o peer --ref-overlap -T 2";
  const peers = onPath("rtg")
    ? [{ name: "rtg vcfeval", command: rtg, before: () => run("rm -rf peer", cwd), once: true }]
    : [];
  if (peers.length > 0 && !existsSync(join(cwd, "ref.sdf"))) run("rtg format -o ref.sdf ref.fa", cwd);
  compare(title, [score(""), ...peers, ...more], { cwd, rounds: 3, target });
  const { rows } = JSON.parse(run([...score("").command, "--json"], cwd));
  const { tp, query_tp, fp, fn } = rows.find(({ type, stratum }) => type === "all" && stratum === "all");
  console.log(`  tp, query_tp, fp, fn: ${[tp, query_tp, fp, fn].join(" ")}`);
  if (peers.length > 0)
    console.log(
      `  vcfeval's:            ${run(`awk '$1 == "None" { print $2, $3, $4, $5 }' peer/summary.txt`, cwd).trim()}`,
    );
}

export default function (folder) {
  const genome = writeDiploid(folder, 300);
  const outcomes = {
    ...score(", writing both outcome files", "--outcomes", "out.tsv", "--annotated", "out.vcf.gz"),
    before: () => run("rm -f out.tsv out.vcf.gz", genome),
  };
  against("A made-up genome: 3 Gb, 5 million records a side", genome, {
    target: "10x faster than vcfeval, under 1 GB; outcomes at most double the time",
    more: [outcomes, score(" --match allele", "--match", "allele")],
  });
  run("rm out.tsv out.vcf.gz", genome);
  against("A tenth of it", writeDiploid(folder, 30), { target: "about a tenth of the time" });
  for (const sites of [5e4, 5e5])
    against(`${sites} sites, each in a tandem repeat, one in 25 bases`, writeDense(folder, sites), {
      target: "linear growth",
    });
  if (!process.env.BENCHLOCK_CONFORMANCE_DATA) return;
  const real = join(process.env.BENCHLOCK_CONFORMANCE_DATA, "haplotypes", "na12878-chr21");
  writeFileSync(join(folder, "regions.bed"), run(["cat", join(real, "regions.bed")]));
  const stage =
    'gzip -dc "$0"/ref.fa.gz > ref.fa; samtools faidx ref.fa; for f in truth query; do gzip -dc "$0"/$f.vcf.gz | bgzip > $f.vcf.gz; tabix $f.vcf.gz; done';
  run(["bash", "-ec", stage, real], folder);
  against("Real calls on NA12878's chromosome 21", folder, {});
}
