import type { Host } from "../core/host.ts";
import { Failure, type Problem } from "../core/problems.ts";
import type { Bed } from "../formats/bed.ts";
import { textBytes } from "../formats/chunks.ts";
import { respelling } from "../formats/contig-names.ts";
import { openingContigs } from "../formats/vcf-peek.ts";
import { type AlleleSet, alleleSetTask } from "./allele-set.ts";
import { notInReference } from "./contigs.ts";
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
export function respeltContigs(file: string, reference: string[]): Problem[] {
  const [contig] = respelling(openingContigs(file), reference) ?? [];
  return contig === undefined ? [] : [{ ...notInReference(contig, reference), file }];
}

export function truthLeftOut(truth: AlleleSet, confident: Bed, effective: Bed): number {
  return tally(truth, truth, { regions: effective.regions, confident: confident.regions, strata: new Map() }, {})
    .truthLeftOut;
}
