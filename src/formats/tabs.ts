import { LF, TAB } from "./line-bytes.ts";

/** Below this many bytes, making a view of words costs more than it saves. */
const WORDS_FROM = 256;
/** Two calls to `indexOf` cost more than looking at this many bytes. */
const LONG_COLUMN = 48;

/** The tab or line feed that ends a column, which may well be of the `usual` length. The line has its line feed. */
export function stopAfter(bytes: Buffer, from: number, usual = 0): number {
  for (let at = from; usual < LONG_COLUMN && at < from + LONG_COLUMN; at++) {
    const byte = bytes[at]!;
    if (byte <= LF && byte >= TAB) return at;
  }
  return Math.min(bytes.indexOf(LF, from), bytes.indexOf(TAB, from) >>> 0);
}

/** How many tabs lie between two offsets. A line with thousands of samples is counted four bytes at a time. */
export function countTabs(bytes: Uint8Array, from: number, to: number): number {
  let count = 0;
  let at = from;
  if (to - from >= WORDS_FROM) {
    for (; (bytes.byteOffset + at) & 3; at++) if (bytes[at] === TAB) count++;
    const words = new Int32Array(bytes.buffer, bytes.byteOffset + at, (to - at) >>> 2);
    for (let index = 0; index < words.length; index++) {
      const rest = words[index]! ^ 0x09090909;
      // Sets the top bit of each byte that was a tab, and then sums those bits in the highest byte.
      const tabs = ~(((rest & 0x7f7f7f7f) + 0x7f7f7f7f) | rest) & 0x80808080;
      count += Math.imul(tabs >>> 7, 0x01010101) >>> 24;
    }
    at += 4 * words.length;
  }
  for (; at < to; at++) if (bytes[at] === TAB) count++;
  return count;
}
