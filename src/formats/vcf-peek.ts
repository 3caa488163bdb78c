import { closeSync, readSync } from "node:fs";
import { constants, gunzipSync } from "node:zlib";
import { openRegular } from "../core/files.ts";
import { MiB } from "../core/limits.ts";

/** The contigs of the records in a VCF's first mebibyte, which costs the same for any size. None for another format. */
export function openingContigs(path: string): Set<string> {
  const { fd } = openRegular(path);
  try {
    const buffer = Buffer.allocUnsafe(MiB);
    const start = buffer.subarray(0, readSync(fd, buffer));
    const text =
      start[0] === 0x1f ? gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: 64 * MiB }) : start;
    return new Set(text.toString("latin1").match(/^[^#\s]+(?=\t\d+\t)/gm));
  } catch {
    return new Set();
  } finally {
    closeSync(fd);
  }
}
