import { gzipSync } from "node:zlib";
import { BGZF_BLOCK_BYTES, BGZF_END, BGZF_HEADER_BYTES } from "./bgzf.ts";

/** Leaves room in a block for text that does not compress. */
const TEXT_BYTES = 0xff00;
const GZIP_HEADER_BYTES = 10;
/** On annotated VCF, level 1 is 3.5 times as fast as the default, and its output is a quarter larger. */
const ZLIB = { level: 1, chunkSize: BGZF_BLOCK_BYTES };

export { BGZF_END };

/** Compresses one part of a BGZF file. The file is its parts, which may end anywhere, and then `BGZF_END`. */
export function bgzfBlocks(text: Uint8Array): Buffer {
  const pieces: Buffer[] = [];
  for (let at = 0; at < text.length; at += TEXT_BYTES) {
    const body = gzipSync(text.subarray(at, at + TEXT_BYTES), ZLIB).subarray(GZIP_HEADER_BYTES);
    // Headers differ only in their last field, which is the block's size less one.
    const header = Buffer.from(BGZF_END.subarray(0, BGZF_HEADER_BYTES));
    header.writeUInt16LE(BGZF_HEADER_BYTES + body.length - 1, BGZF_HEADER_BYTES - 2);
    pieces.push(header, body);
  }
  return Buffer.concat(pieces);
}
