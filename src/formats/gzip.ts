import { pipeline } from "node:stream/promises";
import { createGunzip, gunzip, type Zlib } from "node:zlib";
import type { ChunkReader } from "../core/chunk-reader.ts";
import { errorCode } from "../core/errors.ts";
import { KiB, MiB } from "../core/limits.ts";
import { fail } from "../core/problems.ts";
import { BGZF_BLOCK_BYTES, BGZF_END, BGZF_HEADER_BYTES, bgzfBlockBytes } from "./bgzf.ts";
import { problem } from "./codes.ts";

/** Sixteen blocks in one call of zlib are inflated a sixth faster than in sixteen. */
const BATCH_TEXT_BYTES = MiB;
/** As many as Node has threads for zlib. */
const BATCHES_AHEAD = 4;
const NOTHING = Buffer.alloc(0);

const hint = "Copy or download it again.";
const truncated = problem("gzip_truncated", "The compressed file is cut short.", { hint });
const corrupt = problem("gzip_corrupt", "The compressed data is damaged.", { hint });

type Emit = (text: Buffer) => unknown;

/** Hands the text of a gzip or BGZF file to `emit`, in order. `first` is the chunk that the reader has just given. */
export async function inflate(first: Buffer, reader: ChunkReader, emit: Emit): Promise<void> {
  const blocked = ((first[3] ?? 0) & 4) !== 0 && first.toString("latin1", 12, 14) === "BC";
  let tail = NOTHING;
  function* chunks() {
    for (let chunk: Buffer | undefined = first; chunk; chunk = reader.next()) {
      tail = Buffer.concat([tail, chunk.subarray(-BGZF_END.length)]).subarray(-BGZF_END.length);
      yield chunk;
    }
  }
  const unread = chunks();
  const { done, undone } = await inflateBlocks(unread, emit);
  const left = reader.identity.size - done;
  if (left > 0) await inflateStream(copies(undone, unread), left, emit);
  if (blocked && !tail.equals(BGZF_END)) fail(truncated);
}

/**
 * BGZF's blocks are independent, so several batches are inflated at once while the text of an earlier one is parsed.
 * Stops before whatever is not sound BGZF. Returns how many bytes are `done`, and those that it took and left `undone`.
 */
async function inflateBlocks(unread: Iterator<Buffer>, emit: Emit): Promise<{ done: number; undone: Buffer[] }> {
  const ahead: { stored: Buffer; text: Promise<Buffer | undefined> }[] = [];
  let rest = NOTHING;
  for (let done = 0; ; ) {
    while (ahead.length < BATCHES_AHEAD) {
      if (rest.length < BGZF_BLOCK_BYTES) rest = Buffer.concat([rest, unread.next().value ?? NOTHING]);
      const { stored, textBytes } = firstBatch(rest);
      if (stored.length === 0) break;
      ahead.push({ stored, text: inflateBatch(stored, textBytes) });
      rest = rest.subarray(stored.length);
    }
    const text = await ahead[0]?.text;
    if (!text) return { done, undone: [...ahead.map(({ stored }) => stored), rest] };
    done += ahead.shift()?.stored.length ?? 0;
    if (text.length > 0) await emit(text);
  }
}

/** The whole blocks at the start, and how much text they claim to hold. */
function firstBatch(bytes: Buffer): { stored: Buffer; textBytes: number } {
  let [end, textBytes] = [0, 0];
  for (;;) {
    const next = end + bgzfBlockBytes(bytes, end);
    if (next <= end + BGZF_HEADER_BYTES || next > bytes.length) break;
    const more = bytes.readUInt32LE(next - 4);
    if (textBytes + more > BATCH_TEXT_BYTES) break;
    [end, textBytes] = [next, textBytes + more];
  }
  return { stored: bytes.subarray(0, end), textBytes };
}

/** Undefined unless every byte was used, and each block has its CRC and length. */
function inflateBatch(stored: Buffer, textBytes: number): Promise<Buffer | undefined> {
  // With room to spare, zlib needs one buffer and one turn on its thread.
  const room = textBytes + KiB;
  return new Promise((resolve) =>
    gunzip(stored, { chunkSize: room, maxOutputLength: room, info: true }, (error, result: unknown) => {
      const { buffer, engine } = (result ?? {}) as { buffer: Buffer; engine: Zlib };
      resolve(!error && engine.bytesWritten === stored.length ? buffer : undefined);
    }),
  );
}

/** Reads any gzip, on one thread, and names what is wrong with it. */
async function inflateStream(stored: Iterable<Buffer>, size: number, emit: Emit): Promise<void> {
  const stream = createGunzip({ chunkSize: 256 * KiB });
  let stopped: unknown;
  try {
    await pipeline(stored, stream, async (text: AsyncIterable<Buffer>) => {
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
    if (errorCode(error)?.startsWith("Z_") || stream.readableEnded) fail(corrupt, error);
    throw error;
  }
  // zlib stops without complaint at a zero byte between two members, whatever follows it.
  if (stream.bytesWritten < size) fail(corrupt);
}

/** zlib works on another thread while the reader reuses its buffer. */
function* copies(...lists: Iterable<Buffer>[]): Generator<Buffer> {
  for (const chunks of lists) for (const chunk of chunks) yield Buffer.from(chunk);
}
