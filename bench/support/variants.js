import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { seeded, writeFasta } from "./genome.js";
import { run } from "./measure.js";

const FIELDS = [
  '##INFO=<ID=DP,Number=1,Type=Integer,Description="Depth">',
  '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
  '##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="Genotype quality">',
  "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS\n",
];

/**
 * Writes ref.fa with its index, and truth.vcf and query.vcf of `records` each, plain and as indexed BGZF. One record in
 * seven is an indel, one in fifty has two ALTs, and one call in twenty differs from the truth.
 */
export function writeVariants(cwd, { records, contigs: count, contigLength }) {
  const contigs = Array.from({ length: count }, (_, index) => [`chr${index + 1}`, contigLength]);
  writeFasta(join(cwd, "ref.fa"), contigs);
  // Every contig has the same bases.
  run("samtools faidx ref.fa; samtools faidx -n 2000000000 ref.fa chr1 | tail -n 1 > bases", cwd);
  const bases = readFileSync(join(cwd, "bases"), "latin1");
  const header = [
    "##fileformat=VCFv4.2",
    ...contigs.map(([name, length]) => `##contig=<ID=${name},length=${length}>`),
    ...FIELDS,
  ];
  for (const set of ["truth", "query"]) writeFileSync(join(cwd, `${set}.vcf`), header.join("\n"));
  const random = seeded(4);
  const step = Math.floor(((contigLength - 100) * count) / records);
  const record = (contig, from) => {
    const at = from + random(step);
    const [base, kind] = [bases[at], random(100)];
    const other = "ACGT".replace(base, "");
    const [ref, alt] =
      kind < 7
        ? [bases.slice(at, at + 2 + random(12)), base]
        : kind < 14
          ? [base, bases.slice(at, at + 2 + random(12))]
          : [base, kind < 16 ? `${other[0]},${other[1]}` : other[random(3)]];
    return `${contig}\t${at + 1}\t.\t${ref}\t${alt}\t${random(99)}\tPASS\tDP=${random(90)}\tGT:GQ\t0/1:${random(99)}\n`;
  };
  for (const [contig] of contigs) {
    const truth = Array.from({ length: records / count }, (_, index) => record(contig, index * step));
    const query = truth.map((line, index) => (random(20) === 0 ? record(contig, index * step) : line));
    appendFileSync(join(cwd, "truth.vcf"), truth.join(""));
    appendFileSync(join(cwd, "query.vcf"), query.join(""));
  }
  run("for set in truth query; do bgzip -@2 -fk $set.vcf; tabix -f $set.vcf.gz; done", cwd);
}
