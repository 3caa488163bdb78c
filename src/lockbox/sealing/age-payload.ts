import { createCipheriv, createDecipheriv, hkdfSync } from "node:crypto";
import { KiB } from "../../core/limits.ts";

// The payload of an age file (https://age-encryption.org/v1) on Node's ChaCha20-Poly1305, which is many times faster
// than the JavaScript one in `age-encryption`. That library still does all the work on keys and headers.

export const NONCE_BYTES = 16;
export const TAG_BYTES = 16;
export const PLAIN_CHUNK_BYTES = 64 * KiB;
export const SEALED_CHUNK_BYTES = PLAIN_CHUNK_BYTES + TAG_BYTES;

/** Takes the chunks of one payload in order. Each is bound to its place, and the last to being the last. */
export class Payload {
  readonly #key: Buffer;
  #count = 0;

  constructor(fileKey: Uint8Array, nonce: Uint8Array) {
    this.#key = Buffer.from(hkdfSync("sha256", fileKey, nonce, "payload", 32));
  }

  encrypt(chunk: Uint8Array, last: boolean): [text: Buffer, tag: Buffer] {
    const cipher = createCipheriv("chacha20-poly1305", this.#key, this.#nextNonce(last), { authTagLength: TAG_BYTES });
    const text = cipher.update(chunk);
    cipher.final();
    return [text, cipher.getAuthTag()];
  }

  /** Undefined unless the chunk is authentic. */
  decrypt(chunk: Uint8Array, last: boolean): Buffer | undefined {
    // Only the chunk of an empty file may be empty.
    if (chunk.length < TAG_BYTES + Math.min(1, this.#count)) return undefined;
    const cipher = createDecipheriv("chacha20-poly1305", this.#key, this.#nextNonce(last), {
      authTagLength: TAG_BYTES,
    });
    const text = cipher.setAuthTag(chunk.subarray(-TAG_BYTES)).update(chunk.subarray(0, -TAG_BYTES));
    try {
      cipher.final();
      return text;
    } catch {
      return undefined;
    }
  }

  #nextNonce(last: boolean): Buffer {
    const nonce = Buffer.alloc(12);
    nonce.writeUIntBE(this.#count++, 5, 6);
    nonce[11] = Number(last);
    return nonce;
  }
}
