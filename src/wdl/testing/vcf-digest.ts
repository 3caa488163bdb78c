import { TAB } from "../../formats/lines.ts";
import { type Advance, type Content, eachLine, refuseOutput } from "./reading.ts";
import { UnorderedDigest } from "./unordered-digest.ts";

const HASH = 0x23;
const NOT_VCF = "is not a VCF or BCF: it has no #CHROM line before its records";

/** Over the `#CHROM` line and the records. The other header lines hold dates and command lines. */
export async function vcfDigest(path: string, advance: Advance): Promise<Content> {
  const digest = new UnorderedDigest();
  const order = new RecordOrder();
  let columns: string | undefined;
  const problems = await eachLine(path, advance, (line) => {
    if (columns !== undefined) {
      digest.add(line);
      order.add(line);
    } else if (line[0] !== HASH) refuseOutput(NOT_VCF);
    else if (line.toString("latin1", 0, 6) === "#CHROM") columns = line.toString();
  });
  if (columns === undefined && problems.length === 0) refuseOutput(NOT_VCF);
  // That records are out of order is nothing to hold a later run to.
  return { problems, found: { ...digest.finish(columns ?? ""), sorted: order.sorted || undefined } };
}

/** Sorted as an index needs it: each contig's records together, by position. */
class RecordOrder {
  sorted = true;
  readonly #contigs = new Set<string>();
  #last = { contig: "", position: 0 };

  add(line: Buffer): void {
    if (!this.sorted) return;
    const tab = line.indexOf(TAB);
    const contig = line.toString("latin1", 0, tab);
    const position = Number.parseInt(line.toString("latin1", tab + 1, tab + 20), 10);
    this.sorted = contig === this.#last.contig ? position >= this.#last.position : !this.#contigs.has(contig);
    this.#contigs.add(contig);
    this.#last = { contig, position };
  }
}
