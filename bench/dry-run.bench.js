import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bedLines, seeded, writeFasta } from "./support/genome.js";
import { BENCHLOCK, compare, run } from "./support/measure.js";
import { pinnedPlan } from "./support/plan.js";

const SOURCES = ["confident.bed", "callable.bed", "targets.bed"];
const chromosomes = (length) => Array.from({ length: 24 }, (_, index) => [`chr${index + 1}`, length]);
const SCAFFOLDS = Array.from({ length: 3342 }, (_, index) => [`HLA-A*01:01:01:${index}`, 3000 + 7 * index]);

const intersection = (a, b, c) =>
  `bedtools intersect -sorted -g peer.fai -a ${a} -b ${b} | bedtools intersect -sorted -g peer.fai -a - -b ${c} | bedtools merge`;

export default function dryRun(cwd) {
  function measure(title, { contigs, intervals = 3_600_000, shuffled, gzipped, target, rounds = 3 }) {
    writeFasta(join(cwd, "ref.fa"), contigs);
    const random = seeded(9);
    for (const [index, name] of SOURCES.entries()) {
      const lines = bedLines(contigs, (intervals * (index + 4)) / 15, index);
      for (let at = shuffled ? lines.length - 1 : 0; at > 0; at--) {
        const other = random(at);
        [lines[at], lines[other]] = [lines[other], lines[at]];
      }
      writeFileSync(join(cwd, name), lines.join(""));
    }
    run([...BENCHLOCK, "regions", ...SOURCES, "--out", "effective.bed"], cwd);
    if (gzipped)
      run(`bgzip -f -l1 -@2 ref.fa; for bed in ${SOURCES.join(" ")} effective.bed; do bgzip -f $bed; done`, cwd);
    const suffix = gzipped ? ".gz" : "";
    const [reference, effective, ...sources] = ["ref.fa", "effective.bed", ...SOURCES].map((name) => name + suffix);
    pinnedPlan(cwd, { reference, effective, confident: sources[0], callable: sources[1], targets: sources[2] });
    const peers = [
      `openssl dgst -sha256 ${reference} ${sources.join(" ")} ${effective}`,
      `samtools faidx ${reference} --fai-idx peer.fai`,
      shuffled
        ? intersection(...sources.map((bed) => `<(LC_ALL=C sort -k1,1 -k2,2n ${bed})`)).replaceAll(" -g peer.fai", "")
        : intersection(...sources),
    ].join("; ");
    const ours = {
      name: "benchlock dry-run",
      command: [...BENCHLOCK, "dry-run", "plan.json", "--out", "out"],
      before: () => rmSync(join(cwd, "out"), { recursive: true, force: true }),
    };
    const theirs = { name: "openssl dgst, samtools faidx, bedtools intersect | merge", command: `${peers} > peer.bed` };
    compare(title, [ours, theirs], { cwd, rounds, target });
    if (!shuffled) run(`zcat -f ${effective} | cmp - peer.bed`, cwd);
  }

  const contigs = chromosomes(25_000_000);
  measure("dry-run: a 600 MB FASTA, 3.6 million intervals in three BEDs, and their intersection", {
    contigs,
    rounds: 5,
    target: "4.5x faster, under 400 MB",
  });
  measure("The same with unsorted BEDs", { contigs, shuffled: true });
  measure("The same as BGZF", { contigs, gzipped: true, target: "3x faster" });
  measure("The same on 3,366 contigs", { contigs: [...chromosomes(23_000_000), ...SCAFFOLDS] });
  measure("The same with a 3 GB FASTA", { contigs: chromosomes(125_000_000), rounds: 1, target: "no more memory" });
  measure("A panel: a 12 MB FASTA and 3,000 intervals", { contigs: chromosomes(500_000), intervals: 3000 });
}
