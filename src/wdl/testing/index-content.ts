import { MiB } from "../../core/limits.ts";
import { readChunks } from "../../formats/chunks.ts";
import { type Advance, type Content, refuseOutput } from "./reading.ts";

const MAX_INDEX_BYTES = 256 * MiB;
/** In a `.bai` or `.tbi`, the depth of the bins is fixed. */
const DEPTH = 5;

/** What an index covers. Its offsets follow the bytes of another file's header, and so are left out. */
export async function indexContent(path: string, advance: Advance): Promise<Content> {
  const chunks: Buffer[] = [];
  const { problems, hashed } = await readChunks(path, { advance }, (chunk, offset) => {
    if (offset > MAX_INDEX_BYTES) refuseOutput("is too large for an index");
    chunks.push(Buffer.from(chunk));
  });
  if (problems.length > 0) return { problems, found: {} };
  if (hashed.size === 0) refuseOutput("is empty");
  const bytes = Buffer.concat(chunks);
  return { problems, found: path.endsWith(".crai") ? cramIndex(bytes.toString("latin1")) : binningIndex(bytes) };
}

/** A line for each slice, which starts with its reference's number. */
function cramIndex(text: string) {
  const lines = text.split("\n");
  if (lines.pop() !== "" || !lines.every((line) => /^-?\d+(\t-?\d+){5}$/.test(line))) refuseOutput("is not a .crai");
  return { references: new Set(lines.map((line) => Number.parseInt(line, 10)).filter((it) => it >= 0)).size };
}

function binningIndex(bytes: Buffer) {
  let at = 0;
  const take = (length: number) => {
    if (at + length > bytes.length) refuseOutput("is an index that is cut short");
    at += length;
    return bytes.subarray(at - length, at);
  };
  const count = () => take(4).readUInt32LE();
  const format =
    /^(BAI|CSI|TBI)./.exec(bytes.toString("latin1", 0, 4))?.[1] ?? refuseOutput("is not a .bai, .csi or .tbi");
  take(4);
  const depth = format === "CSI" ? take(8).readUInt32LE(4) : DEPTH;
  if (format === "CSI") take(count());
  const total = count();
  if (format === "TBI") take(take(28).readUInt32LE(24));
  // One bin past the last holds a reference's counts of mapped and unmapped records.
  const countsBin = (8 ** (depth + 1) - 1) / 7 + 1;
  const found = { references: 0, records: 0 };
  for (let reference = 0; reference < total; reference++) {
    const bins = count();
    if (bins > 0) found.references++;
    for (let left = bins; left > 0; left--) {
      const bin = take(format === "CSI" ? 12 : 4).readUInt32LE();
      const spans = take(16 * count());
      if (bin === countsBin && spans.length === 32)
        found.records += Number(spans.readBigUInt64LE(16) + spans.readBigUInt64LE(24));
    }
    if (format !== "CSI") take(8 * count());
  }
  return found;
}
