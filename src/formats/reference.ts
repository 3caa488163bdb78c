import { lastAtMost, Pages } from "./pages.ts";
import type { ReferenceIndex } from "./reference-index.ts";
import { type Layout, offsetOf } from "./reference-layout.ts";

const UPPER_CASE = 0xdf;

/** The bases of a reference, with one page in memory. Reading in order of position reads each page once. */
export class Reference {
  readonly #index: ReferenceIndex;
  readonly #pages: Pages;
  #layout: Layout = { length: 0, runs: [], firstBases: [] };

  constructor(index: ReferenceIndex) {
    this.#index = index;
    this.#pages = new Pages(index);
  }

  /** Makes a contig the one that `base` reads. False when the reference has none of that name. */
  select(contig: string): boolean {
    const layout = this.#index.contigs.get(contig);
    if (layout) this.#layout = layout;
    return layout !== undefined;
  }

  /** The upper-case letter at a one-based position, or 0 beyond either end. */
  base(position: number): number {
    const { length, runs, firstBases } = this.#layout;
    if (position < 1 || position > length) return 0;
    const run = lastAtMost(firstBases, position - 1);
    return this.#pages.byteAt(offsetOf(runs[run]!, position - 1 - firstBases[run]!))! & UPPER_CASE;
  }

  close(): void {
    this.#pages.close();
  }
}
