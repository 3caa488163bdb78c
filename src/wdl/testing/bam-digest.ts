import { MiB } from "../../core/limits.ts";
import { fail } from "../../core/problems.ts";
import { readChunks } from "../../formats/chunks.ts";
import { problem } from "../codes.ts";
import { UnorderedDigest } from "./unordered-digest.ts";

const MAX_FIELD_BYTES = 256 * MiB;

/** Over the reference sequences and every byte of every read. The header's text, with its `@PG` lines, is left out. */
export async function bamDigest(path: string, advance: (bytes: number) => void) {
  const digest = new UnorderedDigest();
  const references: string[] = [];
  const state = { betweenReads: false };
  const fields = parse(references, digest, state);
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
      if (wanted > MAX_FIELD_BYTES) refuse("is a damaged BAM file");
    }
    [held, heldBytes] = [[rest], rest.length];
  }
  const end = () => (state.betweenReads && heldBytes === 0) || refuse("is empty, or a BAM file that is cut short");
  const { problems } = await readChunks(path, { advance }, consume, end);
  return { problems, found: digest.finish(references.join("\n")) };
}

/** Yields how many bytes it needs next, and is given them. */
function* parse(
  references: string[],
  digest: UnorderedDigest,
  state: { betweenReads: boolean },
): Generator<number, never, Buffer> {
  if ((yield 4).toString("latin1") !== "BAM\x01") refuse("is not a BAM file");
  yield (yield 4).readUInt32LE();
  for (let left = (yield 4).readUInt32LE(); left > 0; left--) {
    const name = (yield (yield 4).readUInt32LE()).toString("latin1");
    references.push(`${name}${(yield 4).readUInt32LE()}`);
  }
  for (;;) {
    state.betweenReads = true;
    const size = (yield 4).readUInt32LE();
    state.betweenReads = false;
    digest.add(yield size);
  }
}

function refuse(what: string): never {
  return fail(problem("assertion_failed", `The output ${what}.`));
}
