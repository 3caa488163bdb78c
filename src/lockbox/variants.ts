import { createHash } from "node:crypto";
import { join } from "node:path";
import type { ReadFile } from "../comparison/pinned.ts";
import { inputFile } from "../comparison/preflight.ts";
import type { CallsetRecord } from "../comparison/record.ts";
import type { Run } from "../comparison/run.ts";
import { type Digest, digestOf } from "../core/digest.ts";
import type { Task } from "../core/pool.ts";
import { gather } from "../core/problems.ts";
import { textBytes } from "../formats/chunks.ts";
import { LF, readLines } from "../formats/lines.ts";

const HASH = 0x23;

/** A digest of each callset's variants, by comparator. `root` is the folder that the records' paths start from. */
export async function variantDigests(run: Run, callsets: readonly CallsetRecord[], root: string) {
  const digests = callsets.map(async ({ id, inputs, files }): Promise<[string, Digest]> => {
    const paths = [
      ...inputs.map((input) => (inputFile(run, input) as ReadFile).real),
      ...files.map((file) => join(root, file)),
    ];
    const hashes = paths.map((path) => run.host.pool.run(recordsHashTask, path, { bytes: textBytes(path) }));
    return [id, digestOf(await gather(hashes))];
  });
  return Object.fromEntries(await gather(digests));
}

/** Hashes a VCF without what changes on every run: its `##` lines and its compression. Other formats count whole. */
export const recordsHashTask: Task<string, string> = {
  name: "records-hash",
  async run(path) {
    const hash = createHash("sha256");
    let inHeader = true;
    const { hashed, problems } = await readLines(path, {}, (block) => {
      let at = 0;
      while (inHeader && block[at] === HASH && block[at + 1] === HASH) at = block.indexOf(LF, at) + 1;
      inHeader &&= at === block.length;
      hash.update(block.subarray(at));
    });
    return problems.length > 0 ? hashed.sha256 : hash.digest("hex");
  },
};
