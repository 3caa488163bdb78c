import { MiB } from "../core/limits.ts";
import { fail } from "../core/problems.ts";
import { formatBytes, formatCount } from "../core/text.ts";
import { problem } from "./codes.ts";

/** GRCh38 with its decoys has 3,366. */
const MAX_CONTIGS = 250_000;
const MAX_NAMING_BYTES = 64 * MiB;

/** Bounds what a reader keeps for one file's contigs. */
export class ContigLimit {
  #count = 0;
  #bytes = 0;

  /** Counts a new contig, with the text that its name was cut from and keeps in memory. */
  add(textBytes: number): void {
    this.#bytes += textBytes;
    if (++this.#count <= MAX_CONTIGS && this.#bytes <= MAX_NAMING_BYTES) return;
    const excess =
      this.#count > MAX_CONTIGS
        ? `names more than ${formatCount(MAX_CONTIGS)} contigs`
        : `takes more than ${formatBytes(MAX_NAMING_BYTES)} to name its contigs`;
    fail(problem("too_many_contigs", `The file ${excess}.`, { hint: "Check that this is the right file." }));
  }
}
