import type { Host } from "../core/host.ts";
import { Failure, type Problem } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import type { Bed } from "../formats/bed.ts";
import { textBytes } from "../formats/chunks.ts";
import { RENAME_HINT, respelling } from "../formats/contig-names.ts";
import { type AlleleSet, alleleSetTask } from "./allele-set.ts";
import { problem } from "./codes.ts";
import { tally } from "./tally.ts";

/** The alleles of files that a third-party evaluator judges. It may take forms that are not VCF, which give nothing. */
export async function surveyVcf(host: Host, files: string[]): Promise<AlleleSet | undefined> {
  try {
    return await host.pool.run(alleleSetTask, { files }, { bytes: Math.max(...files.map(textBytes)) });
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** Evaluators answer a respelt contig with a recall of 0, and exit as if all were well. */
export function respeltContigs(set: AlleleSet | undefined, file: string, reference: string[]): Problem[] {
  const [ours, theirs] = respelling(set?.contigs.keys() ?? [], reference) ?? [];
  if (!ours || !theirs) return [];
  const message = `A contig is ${quote(ours)} in this file and ${quote(theirs)} in the reference.`;
  return [problem("contig_names_differ", message, { file, hint: RENAME_HINT })];
}

export function truthLeftOut(truth: AlleleSet, confident: Bed, effective: Bed): number {
  return tally(truth, truth, { regions: effective.regions, confident: confident.regions, strata: new Map() }, {})
    .truthLeftOut;
}
