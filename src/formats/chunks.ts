import { statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { problem as coreProblem } from "../core/codes.ts";
import { errorCode } from "../core/errors.ts";
import type { OpenOptions } from "../core/files.ts";
import { type Hashed, HashingReader } from "../core/hashing.ts";
import { KiB } from "../core/limits.ts";
import { Failure, fail, type Problem } from "../core/problems.ts";
import { BGZF_END } from "./bgzf.ts";
import { problem } from "./codes.ts";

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

/**
 * Hashes a plain, gzip or BGZF file and, in the same pass, hands its text to `consume` without a byte-order mark.
 * A chunk is valid only until `consume` is done, which is awaited; `end` follows the last one of a sound stream.
 * A file that cannot be opened, or that changes, throws.
 */
export async function readChunks(
  path: string,
  options: ReadOptions,
  consume: (chunk: Buffer, offset: number) => unknown,
  end?: () => void,
): Promise<Scanned> {
  const reader = new HashingReader(path, options);
  const problems: Problem[] = [];
  let offset = 0;
  const emit = (chunk: Buffer) => {
    const text = offset > 0 ? chunk : withoutMark(chunk);
    offset += chunk.length;
    return consume(text, offset - text.length);
  };
  try {
    const first = reader.next();
    if (first?.[0] === 0x1f && first[1] === 0x8b) await inflate(first, reader, emit);
    else for (let chunk = first; chunk; chunk = reader.next()) await emit(chunk);
    end?.();
  } catch (error) {
    if (!(error instanceof Failure)) {
      reader.close();
      throw error;
    }
    problems.push(...error.problems.map((it) => ({ file: path, ...it })));
  }
  return { hashed: reader.finish(), problems };
}

/** About how many bytes of text a file holds, which tells the pool how long it will take. */
export function textBytes(path: string): number {
  return (statSync(path, { throwIfNoEntry: false })?.size ?? 0) * (/\.(b?gz|bcf)$/.test(path) ? 4 : 1);
}

export function withoutMark(chunk: Buffer): Buffer {
  if (/^(fffe|feff)/.test(chunk.toString("hex", 0, 2)))
    fail(coreProblem("text_encoding", "The file is UTF-16 text.", { hint: "Save it as UTF-8." }));
  return chunk.subarray(0, 3).equals(BYTE_ORDER_MARK) ? chunk.subarray(3) : chunk;
}

async function inflate(first: Buffer, reader: HashingReader, emit: (chunk: Buffer) => unknown): Promise<void> {
  const blocked = ((first[3] ?? 0) & 4) !== 0 && first.toString("latin1", 12, 14) === "BC";
  const gunzip = createGunzip({ chunkSize: 256 * KiB });
  const hint = "Copy or download it again.";
  const truncated = problem("gzip_truncated", "The compressed file is cut short.", { hint });
  const corrupt = problem("gzip_corrupt", "The compressed data is damaged.", { hint });
  let tail = Buffer.alloc(0);
  function* compressed() {
    for (let chunk: Buffer | undefined = first; chunk; chunk = reader.next()) {
      tail = Buffer.concat([tail, chunk.subarray(-BGZF_END.length)]).subarray(-BGZF_END.length);
      // zlib works on another thread while the reader reuses its buffer.
      yield Buffer.from(chunk);
    }
  }
  let stopped: unknown;
  try {
    await pipeline(compressed, gunzip, async (text: AsyncIterable<Buffer>) => {
      for await (const chunk of text) {
        try {
          await emit(chunk);
        } catch (error) {
          stopped = error;
          throw error;
        }
      }
    });
  } catch (error) {
    if (stopped) throw stopped;
    if (errorCode(error) === "Z_BUF_ERROR") fail(truncated, error);
    if (errorCode(error)?.startsWith("Z_") || gunzip.readableEnded) fail(corrupt, error);
    throw error;
  }
  // zlib stops without complaint at a zero byte between two members, whatever follows it.
  if (gunzip.bytesWritten < reader.identity.size) fail(corrupt);
  if (blocked && !tail.equals(BGZF_END)) fail(truncated);
}
