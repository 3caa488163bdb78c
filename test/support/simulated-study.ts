import { execaSync } from "execa";
import { exampleGenome, seeded } from "../../src/comparison/example/genome.ts";
import { example } from "./docs.ts";
import { tempFolder } from "./files.ts";

const READ_LENGTH = 100;

/** Reads of both haplotypes, aligned as they were drawn, with one wrong base in 500. */
function simulatedSam(name, sequence, variants, { end, depth, seed }) {
  const random = seeded(seed);
  const haplotypes = [0, 1].map(
    (copy) => new Map(variants.filter(({ genotype }) => copy || genotype === "1/1").map((it) => [it.position, it])),
  );
  const starts = Array.from({ length: (depth * end) / READ_LENGTH }, () => 1 + Math.floor(random() * end));
  const reads = starts
    .sort((a, b) => a - b)
    .map((start, index) => {
      const carried = haplotypes[Math.floor(random() * 2)];
      let [bases, operations] = ["", ""];
      for (let at = start; bases.length < READ_LENGTH || !operations.endsWith("M"); ) {
        const { ref, alt } = carried.get(at) ?? { ref: "N", alt: random() < 0.002 ? "A" : sequence[at - 1] };
        bases += alt;
        operations += `M${"I".repeat(alt.length - 1)}${"D".repeat(ref.length - 1)}`;
        at += ref.length;
      }
      const cigar = operations.replace(/(.)\1*/g, (run) => run.length + run[0]);
      const fields = [`r${index}`, index % 2 ? 16 : 0, "chr1", start, 60, cigar, "*", 0, 0, bases];
      return `${fields.join("\t")}\t${"?".repeat(bases.length)}\tRG:Z:${name}\n`;
    });
  return `@HD\tVN:1.6\tSO:coordinate\n@SQ\tSN:chr1\tLN:${sequence.length}\n@RG\tID:${name}\tSM:${name}\n${reads.join("")}`;
}

/** The plan of docs/studies.md with its data, not pinned yet. The small sample `C` has `depthOfC`; the others have 30. */
export function simulatedStudy(depthOfC) {
  const { fasta, truth } = exampleGenome();
  const chr1 = `>${fasta.split(">")[1]}`;
  const sequence = chr1.split("\n").slice(1).join("");
  const people = [
    { person: "a", runs: ["a1", "a2"], end: 15_000, depth: 30 },
    { person: "b", runs: ["b"], end: 15_000, depth: 30 },
    { person: "c", runs: ["c"], end: 3000, depth: depthOfC },
  ];
  const files = { "plan.json": example("docs/studies.md", "json", "samples"), "data/ref.fa": chr1 };
  const sams = {};
  for (const [number, { person, runs, end, depth }] of people.entries()) {
    const variants = truth.filter((it, index) => it.contig === "chr1" && it.position < end && index % 4 !== number);
    const records = variants.map(
      (it) => `chr1\t${it.position}\t.\t${it.ref}\t${it.alt}\t.\tPASS\t.\tGT\t${it.genotype}\n`,
    );
    files[`data/${person}.vcf`] =
      `##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t${person}\n${records.join("")}`;
    files[`data/${person}.bed`] = `chr1\t${READ_LENGTH}\t${end}\n`;
    for (const [index, run] of runs.entries())
      sams[run] = simulatedSam(run, sequence, variants, { end, depth, seed: 1_000_003 * (1 + 2 * number + index) });
  }
  const cwd = tempFolder(files);
  execaSync({ cwd })`samtools faidx data/ref.fa`;
  for (const [run, input] of Object.entries(sams))
    execaSync({ cwd, input })`samtools view --write-index -o data/${run}.bam -`;
  return cwd;
}
