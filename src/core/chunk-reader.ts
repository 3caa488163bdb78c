import * as fs from "node:fs";
import { problem } from "./codes.ts";
import { type FileIdentity, fillNew, identityOf, type OpenOptions, openRegular, sameIdentity } from "./files.ts";
import { KiB } from "./limits.ts";
import { fail } from "./problems.ts";

/** Small enough that a hash and a parser both find the chunk in the core's own cache. */
const CHUNK_BYTES = 256 * KiB;

/** One pass over a file that must hold still meanwhile. Always end with `finish` or `close`. */
export class ChunkReader {
  readonly path: string;
  readonly identity: FileIdentity;
  readonly #fd: number;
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
    this.#position += length;
    this.#advance?.(length);
    return this.#buffer.subarray(0, length);
  }

  /** Writes the rest to a new file, or to the end of one. A failure closes the reader. */
  copyTo(target: string, where: "new" | "end"): void {
    const copy = (to: string | number) => {
      for (let chunk = this.next(); chunk; chunk = this.next()) fs.appendFileSync(to, chunk);
    };
    try {
      if (where === "new") fillNew(target, copy);
      else copy(target);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Reads whatever is left, checks that the file held still, and closes it. */
  finish(): { size: number; identity: FileIdentity } {
    try {
      while (this.next());
      if (!sameIdentity(this.identity, identityOf(fs.fstatSync(this.#fd, { bigint: true })))) {
        const hint = "Wait for whatever is writing it, then run again.";
        fail(problem("file_changed", "The file changed while it was being read.", { file: this.path, hint }));
      }
      return { size: this.#position, identity: this.identity };
    } finally {
      this.close();
    }
  }

  close(): void {
    fs.closeSync(this.#fd);
  }
}
