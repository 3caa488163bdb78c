import { MiB } from "../core/limits.ts";
import { fail } from "../core/problems.ts";
import { formatBytes } from "../core/text.ts";
import type { BcfDecoder } from "./bcf.ts";
import { type ReadOptions, readChunks, type Scanned } from "./chunks.ts";
import { problem } from "./codes.ts";
import { isBcf, refuseOtherCompression } from "./magic.ts";

export const TAB = 0x09;
export const LF = 0x0a;
export const CR = 0x0d;
export const SPACE = 0x20;

/** A VCF record of 100,000 samples is about 5 MiB. */
export const MAX_LINE_BYTES = 16 * MiB;

/**
 * Like `readChunks`, but each block is one or more whole lines, and its last byte is always a line feed. A line may
 * have a carriage return before that. The consumer counts lines, since it walks them anyway.
 * A last line that the file does not end comes alone, as `unended`. A BCF file gives the lines of its VCF.
 */
export function readLines(
  path: string,
  options: ReadOptions,
  consume: (block: Buffer, unended?: boolean) => void,
): Promise<Scanned> {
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
  return readChunks(path, options, read, end);
}

export function refuseLongLine(): never {
  const hint = "Check that this is the right file.";
  return fail(problem("line_too_long", `A line is longer than ${formatBytes(MAX_LINE_BYTES)}.`, { hint }));
}

/** Such a file is one long line, whose later records would pass for extra columns of its first. */
export function refuseBareReturn(line: Buffer): void {
  const at = line.indexOf(CR);
  if (at < 0 || line.subarray(at).every((byte) => byte === CR || byte === LF)) return;
  const hint = "Convert it: tr '\\r' '\\n' < OLD > NEW";
  fail(problem("line_endings", "Lines end with a carriage return alone.", { hint }));
}
