/** Each of a word's four lanes can count this far before it carries into the next. */
const LANE_LIMIT = 255;

/** How many of these ASCII bytes are bases: all but spaces and control characters, as `samtools faidx` counts. */
export function countSequenceBytes(bytes: Uint8Array): number {
  const head = Math.min(bytes.length, -bytes.byteOffset & 3);
  const length = ((bytes.length - head) >>> 4) * 4;
  const aligned = length > 0 ? countWords(new Int32Array(bytes.buffer, bytes.byteOffset + head, length)) : 0;
  return countSingly(bytes, 0, head) + aligned + countSingly(bytes, head + 4 * length, bytes.length);
}

function countSingly(bytes: Uint8Array, from: number, to: number): number {
  let count = 0;
  for (let at = from; at < to; at++) if (bytes[at]! > 0x20) count++;
  return count;
}

function countWords(words: Int32Array): number {
  let count = 0;
  for (let at = 0; at < words.length; ) {
    const stop = Math.min(words.length, at + (LANE_LIMIT & ~3));
    let lanes = 0;
    for (; at < stop; at += 4)
      lanes = (lanes + flags(words[at]!) + flags(words[at + 1]!) + flags(words[at + 2]!) + flags(words[at + 3]!)) | 0;
    count += (lanes & 0xff) + ((lanes >>> 8) & 0xff) + ((lanes >>> 16) & 0xff) + (lanes >>> 24);
  }
  return count;
}

/** Adding 0x5f sets a byte's top bit exactly when it is above 0x20. That bit becomes a 1 in the byte's lane. */
const flags = (word: number) => ((word + 0x5f5f5f5f) >> 7) & 0x01010101;
