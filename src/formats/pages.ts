import { closeSync, readSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { openRegular } from "../core/files.ts";
import { KiB } from "../core/limits.ts";
import { fail } from "../core/problems.ts";
import { BGZF_BLOCK_BYTES, BGZF_HEADER_BYTES, bgzfBlockBytes } from "./bgzf.ts";
import { problem } from "./codes.ts";

/** Where each BGZF block starts on disk and in the text. Both lists end with the total. */
export interface BlockTable {
  disk: number[];
  text: number[];
}

export interface PagedFile {
  path: string;
  /** Absent for a plain file. */
  blocks?: BlockTable;
}

/** Random access to the text of a plain or BGZF file, one page at a time. */
export class Pages {
  /** The current page, and where it lies in the text. */
  bytes: Buffer = Buffer.alloc(0);
  start = 0;
  readonly size: number;
  readonly #file: PagedFile;
  readonly #fd: number;
  readonly #buffer: Buffer;

  constructor(file: PagedFile, pageBytes = 32 * KiB) {
    const { fd, identity } = openRegular(file.path);
    this.#file = file;
    this.#fd = fd;
    this.#buffer = Buffer.allocUnsafeSlow(file.blocks ? BGZF_BLOCK_BYTES : pageBytes);
    this.size = file.blocks?.text.at(-1) ?? identity.size;
  }

  /** Undefined outside the text. */
  byteAt(offset: number): number | undefined {
    if (offset < this.start || offset >= this.start + this.bytes.length) this.turnTo(offset);
    return this.bytes[offset - this.start];
  }

  turnTo(offset: number): void {
    if (offset < 0 || offset >= this.size) return;
    const { blocks, path } = this.#file;
    if (!blocks) {
      this.start = offset - (offset % this.#buffer.length);
      this.bytes = this.#read(this.start, this.#buffer.length);
      return;
    }
    const block = lastAtMost(blocks.text, offset);
    const stored = this.#read(blocks.disk[block]!, blocks.disk[block + 1]! - blocks.disk[block]!);
    this.start = blocks.text[block]!;
    try {
      this.bytes = gunzipSync(stored, { chunkSize: BGZF_BLOCK_BYTES + 1 });
    } catch (error) {
      fail(problem("gzip_corrupt", "The compressed data is damaged.", { file: path }), error);
    }
  }

  close(): void {
    closeSync(this.#fd);
  }

  #read(position: number, length: number): Buffer {
    return this.#buffer.subarray(0, readSync(this.#fd, this.#buffer, 0, length, position));
  }
}

/** The index of the last value that is at most `wanted`, in a rising list whose first value is. */
export function lastAtMost(values: readonly number[], wanted: number): number {
  let low = 0;
  for (let high = values.length; high - low > 1; ) {
    const middle = (low + high) >>> 1;
    if (values[middle]! <= wanted) low = middle;
    else high = middle;
  }
  return low;
}

/** Hops from block to block, which is quick enough to need no `.gzi`. Undefined for gzip that is not sound BGZF. */
export function pagedFile(path: string): PagedFile | undefined {
  const { fd, identity } = openRegular(path);
  const blocks: BlockTable = { disk: [0], text: [0] };
  // The last field of one block, which is the length of its text, and the header of the next.
  const seam = Buffer.alloc(4 + BGZF_HEADER_BYTES);
  try {
    readSync(fd, seam, 4, BGZF_HEADER_BYTES, 0);
    if (seam.readUInt16BE(4) !== 0x1f8b) return { path };
    for (let at = 0; at < identity.size; ) {
      const length = bgzfBlockBytes(seam, 4);
      if (length === 0) return undefined;
      at += length;
      if (readSync(fd, seam.fill(0), 0, seam.length, at - 4) < 4) return undefined;
      blocks.disk.push(at);
      blocks.text.push(blocks.text.at(-1)! + seam.readUInt32LE(0));
    }
    return blocks.text.at(-1) === blocks.text.at(-2) ? { path, blocks } : undefined;
  } finally {
    closeSync(fd);
  }
}
