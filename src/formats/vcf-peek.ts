import { closeSync, readSync } from "node:fs";
import { constants, gunzipSync } from "node:zlib";
import { openRegular } from "../core/files.ts";
import { MiB } from "../core/limits.ts";
import { BcfDecoder } from "./bcf.ts";
import { isBcf } from "./magic.ts";

/** The second is for a header of very many contigs. */
const LOOKS = [MiB, 32 * MiB];
const RECORD = /^[^#\s]+(?=\t\d+\t)/gm;

/** The contigs of the first records of a VCF or BCF, which costs the same for any size. None for another format. */
export function openingContigs(path: string): Set<string> {
  return new Set(openingText(path).match(RECORD));
}

/** Whether one of the first records has a GT or, where there is no record, the file has a sample. */
export function opensWithGenotypes(path: string): boolean {
  const text = openingText(path);
  const sign = text.search(RECORD) < 0 ? /^#CHROM\t.*\tFORMAT\t\S/m : /^[^#\s]+(\t[^\t\n]*){7}\t([^\t\n]*:)?GT[:\t]/m;
  return sign.test(text);
}

function openingText(path: string): string {
  const { fd, identity } = openRegular(path);
  try {
    let text = "";
    for (const size of LOOKS) {
      const buffer = Buffer.allocUnsafe(Math.min(size, identity.size));
      text = textOf(buffer.subarray(0, readSync(fd, buffer, { position: 0 })));
      if (text.search(RECORD) >= 0) break;
    }
    return text;
  } catch {
    return "";
  } finally {
    closeSync(fd);
  }
}

function textOf(start: Buffer): string {
  const bytes =
    start[0] === 0x1f ? gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: 256 * MiB }) : start;
  if (!isBcf(bytes)) return bytes.toString("latin1");
  const parts: string[] = [];
  new BcfDecoder((text) => parts.push(text.toString("latin1"))).read(bytes);
  return parts.join("");
}
