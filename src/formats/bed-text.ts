import { writeDigits } from "./digits.ts";
import { LF, TAB } from "./line-bytes.ts";
import type { Regions } from "./regions.ts";

/** Two coordinates of up to ten digits, two tabs and a line feed. */
const LINE_BYTES = 23;

/** Three tab-separated columns, as `bedtools merge` writes them. */
export function formatBed(regions: Regions): Buffer {
  const contigs = [...regions].map(([contig, intervals]) => ({ name: Buffer.from(contig), intervals }));
  const room = contigs.reduce(
    (sum, { name, intervals }) => sum + ((name.length + LINE_BYTES) * intervals.length) / 2,
    0,
  );
  const text = Buffer.allocUnsafe(room);
  let at = 0;
  for (const { name, intervals } of contigs) {
    for (let index = 0; index < intervals.length; index += 2) {
      for (let byte = 0; byte < name.length; byte++) text[at++] = name[byte]!;
      text[at++] = TAB;
      at = writeDigits(text, at, intervals[index]!);
      text[at++] = TAB;
      at = writeDigits(text, at, intervals[index + 1]!);
      text[at++] = LF;
    }
  }
  return text.subarray(0, at);
}
