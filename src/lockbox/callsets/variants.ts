import { createHash } from "node:crypto";
import type { Callset } from "../../comparison/comparators/callsets.ts";
import type { Builtin } from "../../comparison/plan/schema.ts";
import { keyOf } from "../../comparison/run/layout.ts";
import type { Workspace } from "../../comparison/run/run.ts";
import { type Digest, digestOf } from "../../core/digest.ts";
import type { Task } from "../../core/pool.ts";
import { failIfAny, gather } from "../../core/problems.ts";
import { textBytes } from "../../formats/chunks.ts";
import { LF } from "../../formats/line-bytes.ts";
import { readLines } from "../../formats/lines.ts";
import { fingerprintTask } from "../../scoring/fingerprint.ts";
import { type MatcherName, matcherOf } from "../../scoring/options.ts";
import { respeltContigs } from "../../scoring/survey.ts";

const HASH = 0x23;

/** A digest of each callset's variants, by its key. */
export async function variantDigests({ host: { pool }, plan }: Workspace, callsets: readonly Callset[]) {
  const { builtin } = plan;
  const contigs = Object.keys(plan.value.reference_contigs);
  const digests = callsets.map(async ({ record, paths }): Promise<[string, Digest]> => {
    // Found only after the truth is open, a callset that cannot be scored would cost an opening.
    failIfAny(paths.flatMap((path) => respeltContigs(path, contigs)));
    const bytes = Math.max(...paths.map(textBytes));
    const request = {
      files: paths,
      sample: record.sample,
      contigs,
      filters: builtin?.query_filters,
      any_alt: builtin?.any_alt,
    };
    const isReplicate = plan.samples.some(({ id, group }) => group && id === record.sample_id);
    const hashes = builtin
      ? matchersOf(builtin, isReplicate).map((matcher) => pool.run(fingerprintTask, { ...request, matcher }, { bytes }))
      : paths.map((path) => pool.run(recordsHashTask, path, { bytes }));
    return [keyOf(record), digestOf(await gather(hashes))];
  });
  return Object.fromEntries(await gather(digests));
}

/** Replicates are held to each other's genotypes even where the truth is matched by alleles. */
function matchersOf(builtin: Builtin, isReplicate: boolean): MatcherName[] {
  const matcher = matcherOf(builtin);
  return isReplicate && matcher === "allele" && !builtin.any_alt ? [matcher, "haplotype"] : [matcher];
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
