import { withRoom } from "./growth.ts";
import { orderByPosition } from "./order.ts";
import { Packer, Unpacker } from "./packing.ts";
import { compareAlleles } from "./spellings.ts";
import { DUPLICATE, STATE, Variants } from "./variants.ts";

/** Small enough that the block being filled adds little memory, and large enough that a genome has few. */
const BLOCK_ENTRIES = 1 << 17;

/** The entries of one contig in one block, which is packed into memory that threads share. */
export interface Piece {
  block: Uint8Array;
  start: number;
  count: number;
  /** Which of its set's files they came from. */
  file: number;
}

/** Files entries away as they are read, so that memory holds each once whatever the order of records. */
export class BlockWriter {
  /** In the order of first mention. */
  readonly contigs = new Map<string, Piece[]>();
  file = 0;
  readonly #packer = new Packer();
  readonly #open = new Variants(1024);
  readonly #numbers = new Map<string, number>();
  /** The contig of each entry of `#open`, by its number, as far as `#numbered`. */
  #contigOf: Int32Array = new Int32Array(0);
  #numbered = 0;
  #contig = "";

  /** The list that takes the entries of the next record. */
  listFor(contig: string): Variants {
    if (contig !== this.#contig || this.#open.count >= BLOCK_ENTRIES) this.#turnTo(contig);
    return this.#open;
  }

  seal(): void {
    this.#number();
    const packer = this.#packer;
    const order = orderByPosition(this.#contigOf, this.#open.count);
    let end = 0;
    const packed = [...this.#numbers].map(([contig, number]) => {
      const [first, start] = [end, packer.length];
      end = runEnd(this.#contigOf, order, first, number);
      packer.pack(this.#open, order, first, end);
      return { contig, start, count: end - first };
    });
    const block = new Uint8Array(new SharedArrayBuffer(packer.length));
    block.set(packer.bytes.subarray(0, packer.length));
    for (const { contig, start, count } of packed) {
      const piece = { block, start, count, file: this.file };
      if (!this.contigs.get(contig)?.push(piece)) this.contigs.set(contig, [piece]);
    }
    this.#numbers.clear();
    this.#open.clear();
    this.#numbered = packer.length = 0;
  }

  #turnTo(contig: string): void {
    if (this.#open.count >= BLOCK_ENTRIES) this.seal();
    else this.#number();
    this.#contig = contig;
  }

  #number(): void {
    const { count } = this.#open;
    if (count === this.#numbered) return;
    const number = this.#numbers.get(this.#contig) ?? this.#numbers.size;
    this.#numbers.set(this.#contig, number);
    this.#contigOf = withRoom(this.#contigOf, count);
    for (; this.#numbered < count; this.#numbered++) this.#contigOf[this.#numbered] = number;
  }
}

function runEnd(values: Int32Array, order: Int32Array, start: number, value: number): number {
  let end = start;
  while (end < order.length && values[order[end]!] === value) end++;
  return end;
}

export function countEntries(pieces: readonly Piece[] = []): number {
  return pieces.reduce((sum, { count }) => sum + count, 0);
}

/** The entries of some pieces as they were read, in a list that this thread may change. */
export function unpack(pieces: readonly Piece[] = []): Variants {
  const read = new Variants(countEntries(pieces));
  for (const { block, start, count } of pieces) new Unpacker(block, start).appendTo(read, count);
  return read;
}

/** One contig's entries in order of position. */
export function gatherContig(pieces: readonly Piece[] = []): Variants {
  const sorted = unpack(pieces).sorted();
  if (pieces.every(({ file }) => file === pieces[0]!.file)) return sorted;
  const files = new Uint32Array(sorted.count);
  let end = 0;
  for (const { file, count } of pieces) {
    files.fill(file, end, end + count);
    end += count;
  }
  setRepeatsAside(sorted, files);
  return sorted;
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
