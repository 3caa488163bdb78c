import type { BcfDecoder } from "./bcf.ts";
import { type ReadOptions, readChunks, type Scanned, type TextConsumer } from "./chunks.ts";
import { LF, MAX_LINE_BYTES, refuseBareReturn, refuseLongLine } from "./line-bytes.ts";
import { isBcf, refuseOtherCompression } from "./magic.ts";

type LineConsumer = (block: Buffer, unended?: boolean) => void;

/** Like `readChunks`, with the text cut `intoLines`. */
export function readLines(path: string, options: ReadOptions, consume: LineConsumer): Promise<Scanned> {
  return readChunks(path, options, ...intoLines(consume));
}

/**
 * Each block is one or more whole lines, and its last byte is always a line feed. A line may have a carriage return
 * before that. The consumer counts lines, since it walks them anyway.
 * A last line that the file does not end comes alone, as `unended`. A BCF file gives the lines of its VCF.
 */
export function intoLines(consume: LineConsumer): TextConsumer {
  let open: Buffer[] = [];
  let openBytes = 0;
  const extend = (part: Buffer) => {
    open.push(Buffer.from(part));
    openBytes += part.length;
    if (openBytes <= MAX_LINE_BYTES) return;
    refuseBareReturn(Buffer.concat(open));
    refuseLongLine();
  };
  const close = (part: Buffer, unended = false) => {
    extend(part);
    const line = Buffer.concat(open);
    open = [];
    openBytes = 0;
    refuseBareReturn(line);
    consume(line, unended);
  };
  const split = (chunk: Buffer) => {
    const firstEnd = chunk.indexOf(LF) + 1;
    const lastEnd = chunk.lastIndexOf(LF) + 1;
    if (firstEnd > 0) close(chunk.subarray(0, firstEnd));
    if (lastEnd > firstEnd) consume(chunk.subarray(firstEnd, lastEnd));
    if (lastEnd < chunk.length) extend(chunk.subarray(lastEnd));
  };
  let bcf: BcfDecoder | undefined;
  const read = async (chunk: Buffer, offset: number) => {
    if (offset === 0) refuseOtherCompression(chunk);
    if (offset === 0 && isBcf(chunk)) bcf = new (await import("./bcf.ts")).BcfDecoder(split);
    if (bcf) bcf.read(chunk);
    else split(chunk);
  };
  const end = () => {
    bcf?.end();
    if (openBytes > 0) close(Buffer.of(LF), true);
  };
  return [read, end];
}
