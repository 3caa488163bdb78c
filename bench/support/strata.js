import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

/** Published sets have small classes, large ones, and the complements of both. */
const COVERED = [0.001, 0.01, 0.05, 0.2, 0.8, 0.95];

/** A table of gzipped stratifications of unequal size on a genome's contigs, kept beside it. Returns the table's path. */
export function writeStrata(genome, count, intervals) {
  const folder = join(genome, `strata-${count}-${intervals}`);
  const table = join(folder, "strata.tsv");
  if (existsSync(table)) return table;
  mkdirSync(folder, { recursive: true });
  const index = readFileSync(join(genome, "ref.fa.fai"), "utf8").trim().split("\n");
  const weights = Array.from({ length: count }, (_, at) => 1 / (at + 5));
  const unit = intervals / weights.reduce((a, b) => a + b) / index.length;
  let state = 1;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const lines = weights.map((weight, at) => {
    const [each, covered] = [Math.ceil(weight * unit), COVERED[at % COVERED.length]];
    const contigs = index.map((line) => {
      const [name, length] = line.split("\t");
      const step = Math.floor(length / each);
      const size = Math.ceil(step * covered);
      return Array.from({ length: each }, (_, slot) => {
        const start = slot * step + Math.floor(random() * (step - size));
        return `${name}\t${start}\t${start + size}\n`;
      }).join("");
    });
    writeFileSync(join(folder, `${at}.bed.gz`), gzipSync(contigs.join("")));
    return `stratum_${at}\t${at}.bed.gz\n`;
  });
  writeFileSync(table, lines.join(""));
  return table;
}
