import { statSync } from "node:fs";
import type { ChunkReader } from "../core/chunk-reader.ts";
import { problem } from "../core/codes.ts";
import type { OpenOptions } from "../core/files.ts";
import { type Hashed, HashingReader } from "../core/hashing.ts";
import { Failure, fail, type Problem } from "../core/problems.ts";

const BYTE_ORDER_MARK = Buffer.from("\ufeff");

export interface ReadOptions extends OpenOptions {
  advance?: (bytes: number) => void;
}

export interface Scanned {
  /** Of the whole file as it is on disk, even when reading stopped early. */
  hashed: Hashed;
  /** Why reading stopped early: a broken stream, or the `Failure` that the consumer threw. */
  problems: Problem[];
}

/** A chunk is valid only until `consume` is done, which is awaited. `end` follows the last one of a sound stream. */
export type TextConsumer = [consume: (chunk: Buffer, offset: number) => unknown, end?: () => void];

/** Like `readText`, and hashes the file in the same pass. A file that cannot be opened, or that changes, throws. */
export async function readChunks(path: string, options: ReadOptions, ...consumer: TextConsumer): Promise<Scanned> {
  const reader = new HashingReader(path, options);
  const problems = await readText(reader, ...consumer);
  return { hashed: reader.finish(), problems };
}

/** Hands over the text of a plain, gzip or BGZF file, without a byte-order mark. Unless it throws, finish the reader. */
export async function readText(reader: ChunkReader, ...[consume, end]: TextConsumer): Promise<Problem[]> {
  let offset = 0;
  const emit = (chunk: Buffer) => {
    const text = offset > 0 ? chunk : withoutMark(chunk);
    offset += chunk.length;
    return consume(text, offset - text.length);
  };
  try {
    const first = reader.next();
    if (first?.[0] === 0x1f && first[1] === 0x8b) await (await import("./gzip.ts")).inflate(first, reader, emit);
    else for (let chunk = first; chunk; chunk = reader.next()) await emit(chunk);
    end?.();
    return [];
  } catch (error) {
    if (!(error instanceof Failure)) {
      reader.close();
      throw error;
    }
    return error.problems.map((it) => ({ file: reader.path, ...it }));
  }
}

/** About how many bytes of text a file holds, which tells the pool how long it will take. */
export function textBytes(path: string): number {
  return (statSync(path, { throwIfNoEntry: false })?.size ?? 0) * (/\.(b?gz|bcf)$/.test(path) ? 4 : 1);
}

export function withoutMark(chunk: Buffer): Buffer {
  if (/^(fffe|feff)/.test(chunk.toString("hex", 0, 2)))
    fail(problem("text_encoding", "The file is UTF-16 text.", { hint: "Save it as UTF-8." }));
  return chunk.subarray(0, 3).equals(BYTE_ORDER_MARK) ? chunk.subarray(3) : chunk;
}
