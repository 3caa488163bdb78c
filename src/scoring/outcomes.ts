import { closeSync, openSync, writeFileSync } from "node:fs";
import { MiB } from "../core/limits.ts";
import { writeDigits } from "../formats/digits.ts";
import { LF, TAB } from "../formats/lines.ts";
import { altLength, altLetter, refLength, refLetter } from "./alleles.ts";
import type { Visit } from "./match.ts";

const HEADER = "#CHROM\tPOS\tREF\tALT\tOUTCOME\n";
const LABELS = Buffer.from("TPFPFN");

/** Runs `fill` and, where there is a path, writes a new table there with a line for each allele that it visits. */
export function recording<Result>(
  path: string | undefined,
  fill: (visitorFor?: (contig: string) => Visit) => Result,
): Result {
  if (path === undefined) return fill();
  const fd = openSync(path, "wx");
  let buffer = Buffer.allocUnsafeSlow(MiB);
  let used = buffer.write(HEADER);
  const visitorFor = (contig: string): Visit => {
    const name = Buffer.from(`${contig}\t`);
    return (outcome, position, spellings, code) => {
      const [refs, alts] = [refLength(spellings, code), altLength(spellings, code)];
      const most = name.length + refs + alts + 16;
      if (used + most > buffer.length) {
        writeFileSync(fd, buffer.subarray(0, used));
        used = 0;
        if (most > buffer.length) buffer = Buffer.allocUnsafeSlow(most);
      }
      const out = buffer;
      let end = used;
      for (let at = 0; at < name.length; at++) out[end++] = name[at]!;
      end = writeDigits(out, end, position);
      out[end++] = TAB;
      for (let at = 0; at < refs; at++) out[end++] = refLetter(spellings, code, at);
      out[end++] = TAB;
      for (let at = 0; at < alts; at++) out[end++] = altLetter(spellings, code, at);
      out[end++] = TAB;
      out[end++] = LABELS[2 * outcome]!;
      out[end++] = LABELS[2 * outcome + 1]!;
      out[end++] = LF;
      used = end;
    };
  };
  try {
    const result = fill(visitorFor);
    writeFileSync(fd, buffer.subarray(0, used));
    return result;
  } finally {
    closeSync(fd);
  }
}
