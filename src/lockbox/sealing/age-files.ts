import { randomBytes } from "node:crypto";
import { closeSync, readSync } from "node:fs";
import { openRegular } from "../../core/files.ts";
import { type Hashed, HashingReader } from "../../core/hashing.ts";
import type { Task } from "../../core/pool.ts";
import { fail } from "../../core/problems.ts";
import { problem } from "../codes.ts";
import { NONCE_BYTES, Payload, PLAIN_CHUNK_BYTES, SEALED_CHUNK_BYTES } from "./age-payload.ts";
import { writeHashed } from "./write-hashed.ts";

/** The start of one age file, and the key inside it. */
export interface AgeHeader {
  bytes: Uint8Array;
  fileKey: Uint8Array;
}

export interface Transfer {
  header: AgeHeader;
  from: string;
  /** Must not exist. */
  to: string;
}

/** Encrypts a file and hashes both sides, in one pass and constant memory. */
export const encryptTask: Task<Transfer, { plain: Hashed; sealed: Hashed }> = {
  name: "encrypt",
  async run({ header, from, to }, advance) {
    const reader = new HashingReader(from, { advance });
    let sealed: Hashed;
    try {
      sealed = await writeHashed(to, encrypted(header, reader));
    } catch (error) {
      reader.close();
      throw error;
    }
    return { plain: reader.finish(), sealed };
  },
};

/** Decrypts into a private folder, which the caller removes. A mode that kept tools out would cost a second copy. */
export const decryptTask: Task<Transfer, Hashed> = {
  name: "decrypt",
  run: ({ header, from, to }, advance) => writeHashed(to, decrypted(header, from, advance)),
};

function* encrypted({ bytes, fileKey }: AgeHeader, reader: HashingReader): Generator<Uint8Array> {
  const nonce = randomBytes(NONCE_BYTES);
  const payload = new Payload(fileKey, nonce);
  yield* [bytes, nonce];
  // A full chunk waits for the next byte, since only that shows that it is not the last.
  const chunk = Buffer.allocUnsafe(PLAIN_CHUNK_BYTES);
  let length = 0;
  for (let read = reader.next(); read; read = reader.next()) {
    for (let at = 0; at < read.length; ) {
      if (length === chunk.length) yield* payload.encrypt(chunk, false);
      length %= chunk.length;
      const copied = read.copy(chunk, length, at);
      length += copied;
      at += copied;
    }
  }
  yield* payload.encrypt(chunk.subarray(0, length), true);
}

function* decrypted({ bytes, fileKey }: AgeHeader, path: string, advance: (bytes: number) => void) {
  const { fd, identity } = openRegular(path);
  const buffer = Buffer.allocUnsafe(SEALED_CHUNK_BYTES);
  const read = (at: number, length: number) => buffer.subarray(0, readSync(fd, buffer, 0, length, at));
  try {
    const payload = new Payload(fileKey, read(bytes.length, NONCE_BYTES));
    for (let at = bytes.length + NONCE_BYTES, last = false; !last; at += SEALED_CHUNK_BYTES) {
      last = at + SEALED_CHUNK_BYTES >= identity.size;
      const chunk = read(at, SEALED_CHUNK_BYTES);
      yield payload.decrypt(chunk, last) ??
        fail(problem("sealed_file_damaged", "The sealed file is damaged or cut short.", { file: path }));
      advance(chunk.length);
    }
  } finally {
    closeSync(fd);
  }
}
