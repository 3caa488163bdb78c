import { LF, TAB } from "./lines.ts";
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
      at = writeColumn(text, at, intervals[index]!);
      at = writeColumn(text, at, intervals[index + 1]!);
      text[at++] = LF;
    }
  }
  return text.subarray(0, at);
}

function writeColumn(text: Buffer, from: number, value: number): number {
  text[from] = TAB;
  let last = from + 1;
  for (let power = 10; power <= value; power *= 10) last++;
  for (let at = last, rest = value; at > from; at--, rest = (rest / 10) >>> 0) text[at] = 0x30 + (rest % 10);
  return last + 1;
}
