import { closeSync, fstatSync, ftruncateSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";
import { KiB } from "../../core/limits.ts";

const TAIL_BYTES = 2 * KiB;
const TAIL_LINES = 15;

/** A file that takes a tool's output up to a bound, and drops the rest. */
export class Capture {
  readonly #fd: number;
  readonly #relay?: (text: string) => void;
  readonly #decoder = new StringDecoder();
  #room: number;
  #tail: Buffer = Buffer.alloc(0);

  constructor(path: string, maxBytes: number, relay?: (text: string) => void) {
    mkdirSync(dirname(path), { recursive: true });
    this.#fd = openSync(path, "a");
    // ext4 sends a file to the disk when it is closed after a truncation, even one that cut nothing.
    if (fstatSync(this.#fd).size > 0) ftruncateSync(this.#fd);
    this.#room = maxBytes;
    this.#relay = relay;
  }

  /** False once the bound is passed. */
  write(chunk: Buffer): boolean {
    const kept = chunk.subarray(0, Math.max(0, this.#room));
    this.#room -= chunk.length;
    writeFileSync(this.#fd, kept);
    this.#tail = Buffer.concat([this.#tail, kept.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
    if (kept.length > 0) this.#relay?.(this.#decoder.write(kept));
    return this.#room >= 0;
  }

  tail(): string | undefined {
    return tailOf(this.#tail);
  }

  close(): void {
    closeSync(this.#fd);
  }
}

/** The last lines of a log, without anything that could drive a terminal. */
export function tailOf(log: Buffer): string | undefined {
  const lines = stripVTControlCharacters(log.subarray(-TAIL_BYTES).toString())
    .trimEnd()
    .split(/\r\n?|\n/);
  return (
    lines
      .slice(-TAIL_LINES)
      .map((line) => line.replace(/[^\P{Cc}\t]/gu, ""))
      .join("\n") || undefined
  );
}
