import { lastAtMost, Pages } from "./pages.ts";
import type { ReferenceIndex } from "./reference-index.ts";
import { type Layout, offsetOf } from "./reference-layout.ts";

const UPPER_CASE = 0xdf;
const NO_BASES: Layout = { length: 0, runs: [], firstBases: [] };

/** The bases of a reference, with one page in memory. Reading in order of position reads each page once. */
export class Reference {
  readonly #index: ReferenceIndex;
  readonly #pages: Pages;
  #layout = NO_BASES;

  constructor(index: ReferenceIndex) {
    this.#index = index;
    this.#pages = new Pages(index);
  }

  /** Makes a contig the one that is read. One that the reference lacks has no bases. */
  select(contig: string): void {
    this.#layout = this.#index.contigs.get(contig) ?? NO_BASES;
  }

  /** The upper-case letter at a one-based position, or 0 beyond either end. */
  base(position: number): number {
    const { length, runs, firstBases } = this.#layout;
    if (position < 1 || position > length) return 0;
    const run = lastAtMost(firstBases, position - 1);
    return this.#pages.byteAt(offsetOf(runs[run]!, position - 1 - firstBases[run]!))! & UPPER_CASE;
  }

  /** Copies the letters from a zero-based position on, as the file has them. Nothing is written beyond the end. */
  copy(from: number, count: number, out: Uint8Array, offset: number): void {
    const { length, runs, firstBases } = this.#layout;
    const pages = this.#pages;
    for (let base = from, end = Math.min(length, from + count); base < end; ) {
      const index = lastAtMost(firstBases, base);
      const run = runs[index]!;
      const inRun = base - firstBases[index]!;
      const inFile = offsetOf(run, inRun);
      pages.byteAt(inFile);
      const { bytes, start } = pages;
      const stop = Math.min(end, base + run.lineBases - (inRun % run.lineBases), base + start + bytes.length - inFile);
      if (stop <= base) return;
      for (let at = inFile - start; base < stop; ) out[offset + base++ - from] = bytes[at++]!;
    }
  }

  get length(): number {
    return this.#layout.length;
  }

  close(): void {
    this.#pages.close();
  }
}
