import type { Host } from "../core/host.ts";
import type { Task } from "../core/pool.ts";
import { readChunks, type Scanned, textBytes } from "./chunks.ts";
import { FastaParser } from "./fasta-parser.ts";
import type { Layout } from "./reference-layout.ts";

/** A contig with lines of one width has two runs. */
const MAX_RUNS = 200_000;

export interface Fasta extends Scanned {
  /** Each contig's length, in the file's order. */
  contigs: Map<string, number>;
  /** Spares a second read when bases are needed. Absent for a file whose lines keep changing in width. */
  layouts?: Map<string, Layout>;
}

/** Hashes a FASTA and measures its contigs in one pass, in bounded memory whatever its line length. */
export function scanFasta(host: Host, path: string, advance?: (bytes: number) => void): Promise<Fasta> {
  return host.pool.run(fastaTask, path, { bytes: textBytes(path), advance });
}

export const fastaTask: Task<string, Fasta> = {
  name: "fasta",
  async run(path, advance) {
    let runs = 0;
    const parser = new FastaParser(() => ++runs <= MAX_RUNS);
    const scanned = await readChunks(
      path,
      { advance },
      (chunk, offset) => parser.read(chunk, offset),
      () => parser.end(),
    );
    const contigs = new Map([...parser.layouts].map(([name, { length }]) => [name, length]));
    return { ...scanned, contigs, layouts: runs <= MAX_RUNS ? parser.layouts : undefined };
  },
};
