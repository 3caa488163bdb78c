import { appendFileSync, writeFileSync } from "node:fs";

/** Whole numbers below a limit, the same on every run. */
export function seeded(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

/** Writes a FASTA of random bases, 60 to a line. `contigs` is a list of `[name, length]`. */
export function writeFasta(path, contigs) {
  const random = seeded(1);
  const block = Buffer.alloc(61 * 100_000).map((_, at) => (at % 61 === 60 ? 10 : "ACGT".charCodeAt(random(4))));
  writeFileSync(path, "");
  for (const [name, length] of contigs) {
    appendFileSync(path, `>${name}\n`);
    for (let left = length + Math.floor(length / 60); left > 0; left -= block.length)
      appendFileSync(path, block.subarray(0, left));
    if (length % 60 > 0) appendFileSync(path, "\n");
  }
}

/** The lines of a sorted BED of about `count` intervals that cover most of each contig. */
export function bedLines(contigs, count, seed) {
  const random = seeded(seed);
  const step = Math.floor(contigs.reduce((sum, [, length]) => sum + length, 0) / count);
  const lines = [];
  for (const [name, length] of contigs)
    for (let at = 0; at + step <= length; at += step)
      lines.push(`${name}\t${at + random(step / 3)}\t${at + step - random(step / 3)}\n`);
  return lines;
}
