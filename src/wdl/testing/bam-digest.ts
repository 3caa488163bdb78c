import { MiB } from "../../core/limits.ts";
import { readChunks } from "../../formats/chunks.ts";
import { ReadDigest } from "./read-digest.ts";
import { type Advance, type Content, refuseOutput } from "./reading.ts";

const MAX_FIELD_BYTES = 256 * MiB;
/** Where a read's name starts, after its fields of fixed size. */
const NAME_AT = 32;

interface State {
  references: string[];
  reads?: ReadDigest;
  betweenReads: boolean;
}

/** Over the reference sequences and every byte of every read. The header's `@PG` lines are left out. */
export async function bamDigest(path: string, advance: Advance): Promise<Content> {
  const state: State = { references: [], betweenReads: false };
  const fields = parse(state);
  let wanted = fields.next().value;
  let held: Buffer[] = [];
  let heldBytes = 0;
  function consume(chunk: Buffer): void {
    held.push(Buffer.from(chunk));
    heldBytes += chunk.length;
    if (heldBytes < wanted) return;
    let rest = Buffer.concat(held);
    while (rest.length >= wanted) {
      const field = rest.subarray(0, wanted);
      rest = rest.subarray(wanted);
      wanted = fields.next(field).value;
      if (wanted > MAX_FIELD_BYTES) refuseOutput("is a damaged BAM file");
    }
    [held, heldBytes] = [[rest], rest.length];
  }
  const end = () =>
    (state.betweenReads && heldBytes === 0) || refuseOutput("is empty, or a BAM file that is cut short");
  const { problems } = await readChunks(path, { advance }, consume, end);
  return { problems, found: state.reads?.finish(state.references.join("\n")) ?? {} };
}

/** Yields how many bytes it needs next, and is given them. */
function* parse(state: State): Generator<number, never, Buffer> {
  if ((yield 4).toString("latin1") !== "BAM\x01") refuseOutput("is not a BAM file");
  state.reads = new ReadDigest((yield (yield 4).readUInt32LE()).toString());
  for (let left = (yield 4).readUInt32LE(); left > 0; left--) {
    const name = (yield (yield 4).readUInt32LE()).toString("latin1");
    state.references.push(`${name}${(yield 4).readUInt32LE()}`);
  }
  for (;;) {
    state.betweenReads = true;
    const size = (yield 4).readUInt32LE();
    state.betweenReads = false;
    if (size < NAME_AT) refuseOutput("is a damaged BAM file");
    const read = yield size;
    const name = read.toString("latin1", NAME_AT, NAME_AT + read.readUInt8(8) - 1);
    state.reads.add(read, { name, reference: read.readInt32LE(0), position: read.readInt32LE(4) });
  }
}
