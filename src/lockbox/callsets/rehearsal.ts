import { join } from "node:path";
import { inputFile } from "../../comparison/inputs/pins.ts";
import type { ReadFile } from "../../comparison/inputs/read.ts";
import type { CallsetRecord } from "../../comparison/run/journal.ts";
import type { Run } from "../../comparison/run/run.ts";
import type { Digest } from "../../core/digest.ts";
import { matcherOf } from "../../scoring/options.ts";
import { scoreCallsets } from "../../scoring/score.ts";
import { variantDigests } from "./variants.ts";

/**
 * Stops at whatever would stop the scoring of callsets and can be known without the truth, since it would cost an
 * opening later. Returns the digest of each one's variants. `root` is the folder that the records' paths start from.
 */
export async function rehearseCallsets(
  run: Run,
  records: readonly CallsetRecord[],
  root: string,
): Promise<Record<string, Digest>> {
  const { evaluation, bindings } = run.plan.value;
  const variants = await variantDigests(run, records, root);
  if (!("builtin" in evaluation)) return variants;
  const read = (id: string) => inputFile(run, id) as ReadFile;
  const { real: path, layouts } = read(bindings.reference_fasta);
  await scoreCallsets(run.host, {
    truth: [],
    callsets: records.map(({ id, sample, inputs, files }) => ({
      id,
      sample,
      files: [...inputs.map((input) => read(input).real), ...files.map((file) => join(root, file))],
    })),
    matcher: matcherOf(evaluation),
    options: evaluation,
    reference: { path, layouts },
    strata: new Map(),
    scratch: run.work,
  });
  return variants;
}
