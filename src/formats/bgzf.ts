import { KiB } from "../core/limits.ts";

/** Of a block that has only the BC field, which is how htslib and htsjdk write them. */
export const BGZF_HEADER_BYTES = 18;
export const BGZF_BLOCK_BYTES = 64 * KiB;
/** The empty block that ends every BGZF file, so that a cut between two blocks can be seen. */
export const BGZF_END = Buffer.from("1f8b08040000000000ff0600424302001b0003000000000000000000", "hex");

/** The stated length of the block that starts there, or 0 when no whole header of one does. */
export function bgzfBlockBytes(bytes: Buffer, at: number): number {
  const isHeader =
    at + BGZF_HEADER_BYTES <= bytes.length &&
    bytes.readUInt32BE(at) === 0x1f8b0804 &&
    bytes.toString("latin1", at + 10, at + 14) === "\x06\0BC";
  return isHeader ? bytes.readUInt16LE(at + BGZF_HEADER_BYTES - 2) + 1 : 0;
}
