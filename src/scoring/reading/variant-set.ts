import type { Task } from "../../core/pool.ts";
import { Failure, fail, failIfAny, type Place, type Problem } from "../../core/problems.ts";
import { readVcf } from "../../formats/vcf.ts";
import { problem } from "../codes.ts";
import type { Skipped } from "../scores.ts";
import type { Piece } from "./blocks.ts";
import { Collector, type Selection } from "./collect.ts";
import { COUNTS, FILTERED, NO_VARIANT, NOT_CARRIED, SYMBOLIC } from "./variants.ts";

/** The records of one or more VCF files, as every matcher gets them. */
export interface VariantSet {
  files: string[];
  contigs: Map<string, Piece[]>;
  /** The first record that counts on each contig that has one. */
  used: Map<string, Place>;
  /** The contigs that the headers declare. */
  declared: Set<string>;
  records: number;
  /** How many alleles count. */
  alleles: number;
  skipped: Omit<Skipped, "duplicate" | "outside_regions">;
  /** What counts has genotypes or, where nothing counts, the files have a sample. */
  genotyped: boolean;
  /** Some call has a value to be ranked by. */
  ranked: boolean;
  /** Naming another sample could give another set. */
  severalSamples: boolean;
}

export interface SetRequest extends Selection {
  files: string[];
}

export const variantSetTask: Task<SetRequest, VariantSet> = {
  name: "variant-set",
  sharesMemory: true,
  async run(request, advance) {
    const { files, af_field } = request;
    const collector = new Collector(request);
    const problems: Problem[] = [];
    for (const [index, file] of files.entries()) {
      collector.blocks.file = index;
      await readVcf(file, { advance }, collector).catch((error) => {
        if (!(error instanceof Failure)) throw error;
        problems.push(...error.problems);
      });
      collector.blocks.seal();
    }
    failIfAny(problems);
    const { blocks, used, declared, records, tally, having, mostSamples } = collector;
    if (af_field && used.size > 0 && having.fraction === 0) {
      const details = { file: files[0], hint: "Check the field's name in the truth's header." };
      fail(problem("allele_fraction_absent", `No truth variant has ${af_field}.`, details));
    }
    return {
      ...{ files, contigs: blocks.contigs, declared, records },
      used: new Map([...used].map(([contig, { file, line }]) => [contig, { file: files[file], line }])),
      alleles: tally[COUNTS]!,
      skipped: {
        filtered: tally[FILTERED]!,
        not_carried: tally[NOT_CARRIED]!,
        symbolic: tally[SYMBOLIC]!,
        no_variant: tally[NO_VARIANT]!,
      },
      genotyped: used.size > 0 ? having.genotype > 0 : mostSamples > 0 && !request.any_alt,
      ranked: having.rank > 0,
      severalSamples: mostSamples > 1,
    };
  },
};
