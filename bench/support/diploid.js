import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "./measure.js";

const WHOLE_CONTIGS = `awk '{ print $1 "\\t0\\t" $2 }' ref.fa.fai > regions.bed`;

/**
 * A folder with a made-up genome of so many 10 Mb contigs. Making one takes minutes, so it is kept for later runs
 * in $BENCHLOCK_BENCH_CACHE, when that is set.
 */
export function writeDiploid(folder, contigs) {
  const cwd = join(process.env.BENCHLOCK_BENCH_CACHE ?? folder, `diploid-${contigs}`);
  if (existsSync(join(cwd, "regions.bed"))) return cwd;
  run(["python3", join(import.meta.dirname, "diploid.py"), cwd, String(contigs)]);
  run(WHOLE_CONTIGS, cwd);
  return cwd;
}

/** Tandem repeats end to end. Each has an indel, which the calls shift or get wrong, and a third have a SNV too. */
export function writeDense(folder, sites) {
  const cwd = join(folder, `dense-${sites}`);
  let state = 1;
  const below = (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const bases = (length) => Array.from({ length }, () => "ACGT"[below(4)]).join("");
  const header =
    '##fileformat=VCFv4.2\n##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS\n';
  const files = { "ref.fa": [], "truth.vcf": [header], "query.vcf": [header] };
  for (let contig = 1; contig <= 10; contig++) {
    let sequence = bases(50);
    const add = (file, position, ref, alt, gt) =>
      files[file].push(`c${contig}\t${position}\t.\t${ref}\t${alt}\t50\tPASS\t.\tGT\t${gt}\n`);
    for (let site = 0; site < sites / 10; site++) {
      const [anchor, unit, copies, gt] = [bases(1), bases(1 + below(4)), 6 + below(7), below(3) ? "0/1" : "1/1"];
      const [start, grows] = [sequence.length + 1, below(2)];
      const indel = (file, position, base, units) =>
        add(file, position, ...(grows ? [base, base + unit.repeat(units)] : [base + unit.repeat(units), base]), gt);
      indel("truth.vcf", start, anchor, 2);
      indel("query.vcf", start + unit.length * (1 + below(2)), unit.at(-1), below(10) ? 2 : 1);
      sequence += anchor + unit.repeat(copies);
      if (below(3) > 0) continue;
      for (const file of ["truth.vcf", "query.vcf"])
        add(file, sequence.length, unit.at(-1), unit.at(-1) === "A" ? "C" : "A", "0/1");
    }
    files["ref.fa"].push(`>c${contig}\n${sequence}${bases(50)}\n`);
  }
  mkdirSync(cwd);
  for (const [name, parts] of Object.entries(files)) writeFileSync(join(cwd, name), parts.join(""));
  run(`samtools faidx ref.fa; for f in truth query; do bgzip $f.vcf; tabix $f.vcf.gz; done; ${WHOLE_CONTIGS}`, cwd);
  return cwd;
}
