import { createHash } from "node:crypto";
import { ChunkReader } from "./chunk-reader.ts";
import type { Sha256 } from "./digest.ts";
import type { FileIdentity, OpenOptions } from "./files.ts";
import type { Task } from "./pool.ts";

export interface Hashed {
  sha256: Sha256;
  size: number;
  identity: FileIdentity;
}

/** Hashes the very bytes that it hands out. */
export class HashingReader extends ChunkReader {
  readonly #hash = createHash("sha256");

  override next(): Buffer | undefined {
    const chunk = super.next();
    if (chunk) this.#hash.update(chunk);
    return chunk;
  }

  override finish(): Hashed {
    const read = super.finish();
    return { sha256: this.#hash.digest("hex") as Sha256, ...read };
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
    if (copyTo) reader.copyTo(copyTo, "new");
    return reader.finish();
  },
};
