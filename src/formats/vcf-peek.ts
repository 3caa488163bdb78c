import { closeSync, readSync } from "node:fs";
import { constants, gunzipSync } from "node:zlib";
import { openRegular } from "../core/files.ts";
import { MiB } from "../core/limits.ts";
import { BcfDecoder } from "./bcf.ts";
import { isBcf } from "./magic.ts";

/**
 * The contigs of the records in the first mebibyte of a VCF or BCF, which costs the same for any size. None for
 * another format.
 */
export function openingContigs(path: string): Set<string> {
  const { fd } = openRegular(path);
  try {
    const buffer = Buffer.allocUnsafe(MiB);
    const start = buffer.subarray(0, readSync(fd, buffer));
    const bytes =
      start[0] === 0x1f ? gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: 64 * MiB }) : start;
    const contigs = new Set<string>();
    const collect = (text: Buffer) => {
      for (const contig of text.toString("latin1").match(/^[^#\s]+(?=\t\d+\t)/gm) ?? []) contigs.add(contig);
    };
    if (isBcf(bytes)) new BcfDecoder(collect).read(bytes);
    else collect(bytes);
    return contigs;
  } catch {
    return new Set();
  } finally {
    closeSync(fd);
  }
}
