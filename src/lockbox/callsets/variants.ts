import { createHash } from "node:crypto";
import { join } from "node:path";
import { inputFile } from "../../comparison/inputs/pins.ts";
import type { ReadFile } from "../../comparison/inputs/read.ts";
import type { CallsetRecord } from "../../comparison/run/journal.ts";
import type { Run } from "../../comparison/run/run.ts";
import { type Digest, digestOf } from "../../core/digest.ts";
import type { Task } from "../../core/pool.ts";
import { failIfAny, gather } from "../../core/problems.ts";
import { textBytes } from "../../formats/chunks.ts";
import { LF } from "../../formats/line-bytes.ts";
import { readLines } from "../../formats/lines.ts";
import { fingerprintTask } from "../../scoring/fingerprint.ts";
import { matcherOf } from "../../scoring/options.ts";
import { respeltContigs } from "../../scoring/survey.ts";

const HASH = 0x23;

/** A digest of each callset's variants, by comparator. `root` is the folder that the records' paths start from. */
export async function variantDigests(run: Run, callsets: readonly CallsetRecord[], root: string) {
  const { evaluation } = run.plan.value;
  const contigs = Object.keys(run.plan.value.reference_contigs);
  const { pool } = run.host;
  const digests = callsets.map(async ({ id, sample, inputs, files }): Promise<[string, Digest]> => {
    const paths = [
      ...inputs.map((input) => (inputFile(run, input) as ReadFile).real),
      ...files.map((file) => join(root, file)),
    ];
    // Found only after the truth is open, a callset that cannot be scored would cost an opening.
    failIfAny(paths.flatMap((path) => respeltContigs(path, contigs)));
    const bytes = Math.max(...paths.map(textBytes));
    const request = "builtin" in evaluation && {
      ...{ files: paths, sample, contigs },
      ...{ matcher: matcherOf(evaluation), filters: evaluation.query_filters, any_alt: evaluation.any_alt },
    };
    const hashes = request
      ? [pool.run(fingerprintTask, request, { bytes })]
      : paths.map((path) => pool.run(recordsHashTask, path, { bytes }));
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
