import type { DetailColumns } from "./details.ts";
import { shared, withRoom } from "./growth.ts";
import { orderByPosition } from "./order.ts";
import { compareAlleles, type Spellings } from "./spellings.ts";
import { DUPLICATE, STATE, Variants } from "./variants.ts";

/** Small enough that the block being filled adds little memory, and large enough that a genome has few. */
const BLOCK_ENTRIES = 1 << 17;

/** Entries of one file, grouped by contig, in memory that threads share. */
export interface Block extends Spellings, DetailColumns, Pick<Variants, "positions" | "codes" | "flags"> {
  /** Which of its set's files they came from. */
  file: number;
}

/** The entries of one contig in one block. */
export type Piece = readonly [block: Block, start: number, end: number];

/** Files entries away as they are read, so that memory holds each once whatever the order of records. */
export class BlockWriter {
  /** In the order of first mention. */
  readonly contigs = new Map<string, Piece[]>();
  file = 0;
  #open = new Variants(1024);
  #numbers = new Map<string, number>();
  /** The contig of each entry of `#open`, by its number, as far as `#numbered`. */
  #contigOf: Int32Array = new Int32Array(0);
  #numbered = 0;
  #contig?: string;

  /** The list that takes the entries of the next record. */
  listFor(contig: string): Variants {
    if (this.#open.count >= BLOCK_ENTRIES) this.seal();
    if (contig !== this.#contig) {
      this.#number();
      this.#contig = contig;
    }
    return this.#open;
  }

  seal(): void {
    this.#number();
    const open = this.#open;
    const { count, spellings, details } = open;
    const order = orderByPosition(this.#contigOf, count);
    const inOrder = <Column extends Int32Array | Uint32Array | Uint16Array | Float32Array>(column: Column) => {
      const copy = shared(column, column.length && count);
      if (this.#numbers.size > 1) for (let at = 0; at < copy.length; at++) copy[at] = column[order[at]!]!;
      return copy;
    };
    const block: Block = {
      file: this.file,
      positions: inOrder(open.positions),
      codes: inOrder(open.codes),
      flags: inOrder(open.flags),
      ranks: inOrder(details.ranks),
      notes: inOrder(details.notes),
      text: shared(details.text, details.textLength),
      letters: shared(spellings.letters, spellings.letterCount),
      spans: shared(spellings.spans, spellings.spanCount),
    };
    let end = 0;
    for (const [contig, number] of this.#numbers) {
      const start = end;
      while (end < count && this.#contigOf[order[end]!] === number) end++;
      if (!this.contigs.get(contig)?.push([block, start, end])) this.contigs.set(contig, [[block, start, end]]);
    }
    this.#numbers.clear();
    open.count = spellings.letterCount = spellings.spanCount = details.textLength = this.#numbered = 0;
  }

  #number(): void {
    const { count } = this.#open;
    if (count === this.#numbered) return;
    const number = this.#numbers.get(this.#contig!) ?? this.#numbers.size;
    this.#numbers.set(this.#contig!, number);
    this.#contigOf = withRoom(this.#contigOf, count);
    for (; this.#numbered < count; this.#numbered++) this.#contigOf[this.#numbered] = number;
  }
}

export function countEntries(pieces: readonly Piece[] = []): number {
  return pieces.reduce((sum, [, start, end]) => sum + end - start, 0);
}

/** One contig's entries in order of position, in a list that this thread may change. */
export function gatherContig(pieces: readonly Piece[] = []): Variants {
  const read = new Variants(countEntries(pieces));
  const files = pieces.some(([{ file }]) => file !== pieces[0]![0].file) && new Uint32Array(read.positions.length);
  for (const [block, start, end] of pieces) {
    if (files) files.fill(block.file, read.count, read.count + end - start);
    append(read, block, start, end);
  }
  const sorted = read.sorted();
  if (files) setRepeatsAside(sorted, files);
  return sorted;
}

function append(list: Variants, block: Block, start: number, end: number): void {
  const { codes, origins, spellings, count: first } = list;
  list.positions.set(block.positions.subarray(start, end), first);
  list.flags.set(block.flags.subarray(start, end), first);
  list.details.adopt(first, codes.length, block, start, end);
  list.count += end - start;
  for (let entry = start, at = first; entry < end; entry++, at++) {
    codes[at] = spellings.adopt(block, block.codes[entry]!);
    origins[at] = at;
  }
}

/** Shards that overlap repeat a record. Left in, two heterozygous copies would read as one homozygous variant. */
function setRepeatsAside(variants: Variants, files: Uint32Array): void {
  const { positions, codes, flags, origins, spellings, count } = variants;
  const repeats = (record: number, length: number, earlier: number) => {
    let same = files[origins[earlier]!] !== files[origins[record]!] && variants.recordEnd(earlier) === earlier + length;
    for (let at = 0; same && at < length; at++)
      same =
        flags[earlier + at] === flags[record + at] &&
        compareAlleles(spellings, codes[earlier + at]!, spellings, codes[record + at]!) === 0;
    return same;
  };
  for (let record = 0, first = 0, end = 0; record < count; record = end) {
    end = variants.recordEnd(record);
    if (positions[first] !== positions[record]) first = record;
    let earlier = first;
    while (earlier < record && !repeats(record, end - record, earlier)) earlier = variants.recordEnd(earlier);
    if (earlier === record) continue;
    for (let entry = record; entry < end; entry++)
      if (variants.counts(entry)) flags[entry] = (flags[entry]! & ~STATE) | DUPLICATE;
  }
}
