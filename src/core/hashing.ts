import { createHash, type Hash } from "node:crypto";
import * as fs from "node:fs";
import { problem } from "./codes.ts";
import type { Sha256 } from "./digest.ts";
import { type FileIdentity, identityOf, type OpenOptions, openRegular, sameIdentity } from "./files.ts";
import { KiB } from "./limits.ts";
import type { Task } from "./pool.ts";
import { fail } from "./problems.ts";

/** Small enough that the hash and a parser both find the chunk in the core's own cache. */
const CHUNK_BYTES = 256 * KiB;

export interface Hashed {
  sha256: Sha256;
  size: number;
  identity: FileIdentity;
}

/** One pass over a file that hashes the very bytes that it hands out. Always end with `finish` or `close`. */
export class HashingReader {
  readonly path: string;
  readonly identity: FileIdentity;
  readonly #fd: number;
  readonly #hash: Hash = createHash("sha256");
  readonly #buffer: Buffer;
  readonly #advance?: (bytes: number) => void;
  #position = 0;

  constructor(path: string, options: OpenOptions & { advance?: (bytes: number) => void } = {}) {
    ({ fd: this.#fd, identity: this.identity } = openRegular(path, options));
    this.path = path;
    this.#buffer = Buffer.allocUnsafeSlow(Math.min(CHUNK_BYTES, this.identity.size));
    this.#advance = options.advance;
  }

  /** The next chunk, valid until the next call. Stops at the length that the file had when it was opened. */
  next(): Buffer | undefined {
    const wanted = Math.min(this.#buffer.length, this.identity.size - this.#position);
    const length = wanted && fs.readSync(this.#fd, this.#buffer, 0, wanted, this.#position);
    if (length === 0) return undefined;
    const chunk = this.#buffer.subarray(0, length);
    this.#position += length;
    this.#hash.update(chunk);
    this.#advance?.(length);
    return chunk;
  }

  /** Hashes whatever is left, checks that the file held still, and closes it. */
  finish(): Hashed {
    try {
      while (this.next());
      if (!sameIdentity(this.identity, identityOf(fs.fstatSync(this.#fd, { bigint: true })))) {
        const hint = "Wait for whatever is writing it, then run again.";
        fail(problem("file_changed", "The file changed while it was being read.", { file: this.path, hint }));
      }
      return { sha256: this.#hash.digest("hex") as Sha256, size: this.#position, identity: this.identity };
    } finally {
      this.close();
    }
  }

  close(): void {
    fs.closeSync(this.#fd);
  }
}

export interface HashRequest extends OpenOptions {
  path: string;
  /** A new file that receives the same bytes. */
  copyTo?: string;
}

/** Hashes a file, and copies it in the same pass when asked. */
export const hashTask: Task<HashRequest, Hashed> = {
  name: "hash",
  run({ path, noFollow, copyTo }, advance) {
    const reader = new HashingReader(path, { noFollow, advance });
    try {
      if (copyTo) copy(reader, copyTo);
    } catch (error) {
      reader.close();
      throw error;
    }
    return reader.finish();
  },
};

function copy(reader: HashingReader, target: string): void {
  const fd = fs.openSync(target, "wx");
  try {
    for (let chunk = reader.next(); chunk; chunk = reader.next()) fs.writeFileSync(fd, chunk);
  } finally {
    fs.closeSync(fd);
  }
}
