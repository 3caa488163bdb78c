import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import type { Sha256 } from "../../core/digest.ts";
import { identityOf } from "../../core/files.ts";
import type { Hashed } from "../../core/hashing.ts";
import { MiB } from "../../core/limits.ts";

const BATCH_BYTES = MiB;

/** Writes a new file. Another thread writes each batch of parts while this one makes and hashes the next. */
export async function writeHashed(path: string, parts: Iterable<Uint8Array>): Promise<Hashed> {
  const file = await open(path, "wx");
  const hash = createHash("sha256");
  let [size, sent] = [0, 0];
  const batch: Uint8Array[] = [];
  let writing = Promise.resolve();
  try {
    for (const part of parts) {
      hash.update(part);
      batch.push(part);
      size += part.length;
      if (size - sent < BATCH_BYTES) continue;
      await writing;
      writing = writeAll(file, batch.splice(0), size - sent);
      sent = size;
    }
    await writing;
    await writeAll(file, batch, size - sent);
  } finally {
    await Promise.allSettled([writing]);
    await file.close();
  }
  return { sha256: hash.digest("hex") as Sha256, size, identity: identityOf(statSync(path, { bigint: true })) };
}

async function writeAll(file: FileHandle, parts: Uint8Array[], size: number): Promise<void> {
  const { bytesWritten } = await file.writev(parts);
  // A disk that fills up midway gives a short count, and its error only to the next write.
  if (bytesWritten < size) await file.writeFile(Buffer.concat(parts).subarray(bytesWritten));
}
