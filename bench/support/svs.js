import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { seeded } from "./genome.js";
import { run } from "./measure.js";

const KINDS = [...Array(9).fill("INS"), ...Array(7).fill("DEL"), "<DEL>", "<DUP>", "<INV>", "BND"];
const HEADER = [
  '##INFO=<ID=SVTYPE,Number=1,Type=String,Description="Type">',
  '##INFO=<ID=SVLEN,Number=1,Type=Integer,Description="Size">',
  '##INFO=<ID=END,Number=1,Type=Integer,Description="End">',
  '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
  "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tsample",
];

/**
 * Writes `ref.fa`, `truth.vcf.gz` and `query.vcf.gz`, indexed. Sizes are like a human genome's: most under 500 bases,
 * and a few of many thousands. One SV in five has a close neighbour. Nine calls in ten are a true SV, a little off.
 */
export function writeSvs(cwd, { records, contigs, spacing = 5000 }) {
  const random = seeded(7);
  const bases = (length) => Buffer.alloc(length).map(() => "ACGT".charCodeAt(random(4)));
  const each = records / contigs;
  const sequences = Array.from({ length: contigs }, () => bases(each * spacing + 50_000).toString());
  const randomSv = (position) => {
    const size = 50 + random([100, 100, 100, 300, 300, 300, 300, 1000, 1000, 6000][random(10)]);
    const kind = KINDS[random(KINDS.length)];
    return { kind, position, size, inserted: kind === "INS" && bases(size) };
  };
  const calledAs = ({ kind, position, size: exact, inserted }) => {
    const [shift, size] = [random(2) * (random(81) - 40), exact + random(2) * (random(11) - 5)];
    const misread = (_, at) => (random(50) === 0 ? "ACGT".charCodeAt(random(4)) : inserted.at((at + shift) % exact));
    return { kind, position: position + shift, size, inserted: inserted && Buffer.alloc(size).map(misread) };
  };
  const sets = { truth: [], query: [] };
  for (const [index, sequence] of sequences.entries()) {
    let position = 100;
    const truth = Array.from({ length: each }, () => {
      position += random(5) ? spacing : random(300);
      return randomSv(position);
    });
    const query = truth.map((sv) => (random(10) ? calledAs(sv) : randomSv(sv.position + random(spacing))));
    for (const [name, svs] of Object.entries({ truth, query }))
      for (const sv of svs.sort((a, b) => a.position - b.position)) sets[name].push(lineOf(`c${index}`, sequence, sv));
  }
  writeFileSync(
    join(cwd, "ref.fa"),
    sequences.map((it, index) => `>c${index}\n${it.replace(/.{1,60}/g, "$&\n")}`).join(""),
  );
  const declared = sequences.map(({ length }, index) => `##contig=<ID=c${index},length=${length}>`);
  for (const [name, lines] of Object.entries(sets)) {
    writeFileSync(join(cwd, `${name}.vcf`), ["##fileformat=VCFv4.2", ...declared, ...HEADER, ...lines, ""].join("\n"));
    run(`bgzip -f ${name}.vcf; tabix -f ${name}.vcf.gz`, cwd);
  }
  run("samtools faidx ref.fa", cwd);
}

function lineOf(contig, sequence, { kind, position, size, inserted }) {
  const base = sequence[position - 1];
  const stated = (type) => `SVTYPE=${type};SVLEN=${size}`;
  const [ref, alt, info] = {
    INS: [base, base + inserted, stated("INS")],
    DEL: [sequence.slice(position - 1, position + size), base, stated("DEL")],
    BND: [base, `${base}[c0:${size * 10}[`, "SVTYPE=BND"],
  }[kind] ?? [base, kind, `${stated(kind.slice(1, -1))};END=${position + size}`];
  return [contig, position, ".", ref, alt, 30, "PASS", info, "GT", "0/1"].join("\t");
}
