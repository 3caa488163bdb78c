import { appendFileSync } from "node:fs";
import { writeNew } from "../core/files.ts";
import type { Change } from "../gate/explain.ts";
import { CHANGES, type ChangeKind } from "../gate/variant-changes.ts";
import { MOST_LISTED } from "./changes.ts";

const HEADER = "#CHROM POS REF ALT CHANGE SAMPLE CALLSET TYPE REASON TRUTH_GT QUERY_GT QUAL DP STRATA".split(" ");
const LINES_A_WRITE = 10_000;

/** Writes `changes.tsv` as the changes come, and keeps the first of each kind for the page. */
export class ChangesFile {
  readonly #path: string;
  readonly #kept: Record<ChangeKind, Change[]> = { lost: [], newly_false: [], gained: [], no_longer_false: [] };
  #lines = [`${HEADER.join("\t")}\n`];
  #write = writeNew;

  constructor(path: string) {
    this.#path = path;
  }

  get listed(): Change[] {
    return CHANGES.flatMap((kind) => this.#kept[kind]).slice(0, MOST_LISTED);
  }

  add(change: Change): void {
    const { sample = ".", callset, kind, variant: it, strata } = change;
    if (this.#kept[kind].length < MOST_LISTED) this.#kept[kind].push(change);
    const cells = [it.contig, it.position, it.ref, it.alt, kind, sample, callset, it.type, it.reason];
    cells.push(it.truthGt, it.queryGt, it.qual, it.depth, strata.join(",") || ".");
    if (this.#lines.push(`${cells.map(asText).join("\t")}\n`) >= LINES_A_WRITE) this.flush();
  }

  flush(): void {
    this.#write(this.#path, this.#lines.join(""));
    this.#write = appendFileSync;
    this.#lines = [];
  }
}

/** A caller chooses some of these cells, and a spreadsheet would run one that starts like a formula. */
function asText(cell: string): string {
  return /^[=+\-@"\r]/.test(cell) && Number.isNaN(Number(cell)) ? `'${cell}` : cell;
}
