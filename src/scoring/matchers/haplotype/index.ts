import type { MatchingOptions } from "../../options.ts";
import { POLYPLOID, ZYGOSITY } from "../../reading/variants.ts";
import { alleleMatcher } from "../allele/index.ts";
import {
  BY_ALLELES,
  type Contig,
  MATCHED,
  type Matcher,
  type Matching,
  OUTCOME,
  type Side,
  UNMATCHED,
  WRONG_GENOTYPE,
} from "../matcher.ts";
import { Passes } from "./passes.ts";

/** Records of the truth and calls match when, in some phasing, they spell the same haplotypes. */
export const haplotypeMatcher: Matcher = {
  match: matchHaplotypes,
  detect,
  essence: (variants) => variants,
};

function matchHaplotypes(contig: Contig, { ignore_zygosity }: MatchingOptions): Matching {
  const passes = new Passes(contig);
  // Records that contradict each other, such as two homozygous alleles of one base, fit in no phasing.
  if (contig.twins) passes.matchIdentical();
  if (ignore_zygosity) passes.search({ diploid: false }, MATCHED);
  else {
    passes.search({ diploid: true }, MATCHED);
    passes.search({ diploid: false }, WRONG_GENOTYPE);
    excuseGenotypes(passes.matching);
  }
  return passes.matching;
}

/**
 * Right alleles are enough in a group with a record of higher ploidy, or with a truth record that has no genotype.
 * A call that has none gains nothing by that.
 */
function excuseGenotypes({ truth, query, groupCount }: Matching): void {
  const excused = new Uint8Array(groupCount);
  const [truths, calls] = [wrongGenotypes(truth), wrongGenotypes(query)];
  for (const record of truths) excused[truth.groups[record]!]! |= truth.outcomes[record]! & BY_ALLELES;
  for (const record of calls) excused[query.groups[record]!]! |= query.variants.flags[record]! & POLYPLOID;
  const excuse = ({ outcomes, groups }: Side, records: number[]) => {
    for (const record of records)
      if (excused[groups[record]!]) outcomes[record] = (outcomes[record]! & ~OUTCOME) | MATCHED;
  };
  excuse(truth, truths);
  excuse(query, calls);
}

function wrongGenotypes({ outcomes }: Side): number[] {
  const records: number[] = [];
  for (let record = 0; record < outcomes.length; record++)
    if ((outcomes[record]! & OUTCOME) === WRONG_GENOTYPE) records.push(record);
  return records;
}

/**
 * A list is no genome: its entries may exclude each other, and a call may hold a neighbour that it lacks. So a listed
 * allele is found when the calls have that allele, or spell its record's haplotype.
 */
function detect(contig: Contig, options: MatchingOptions): Matching {
  const found = alleleMatcher.match(contig, options);
  const { variants: listed, outcomes } = matchHaplotypes(contig, options).truth;
  const spelt = new Set<number>();
  for (let record = 0, end = 0; record < listed.count; record = end) {
    end = listed.recordEnd(record);
    const whole = end === record + 1 || !(options.ignore_zygosity || outcomes[record]! & BY_ALLELES);
    if (whole && (outcomes[record]! & OUTCOME) === MATCHED)
      for (const origin of listed.origins.subarray(record, end)) spelt.add(origin);
  }
  const { truth, query } = found;
  const called = new Map<number, number>();
  for (const [at, outcome] of query.outcomes.entries())
    if (outcome === MATCHED) called.set(query.groups[at]!, query.variants.flags[at]!);
  for (const [at, outcome] of truth.outcomes.entries()) {
    const [ours, theirs] = [truth.variants.flags[at]!, called.get(truth.groups[at]!)!];
    const compared = !options.ignore_zygosity && ours & ZYGOSITY && !((ours | theirs) & POLYPLOID);
    if (!spelt.has(truth.variants.origins[at]!)) {
      if (outcome === MATCHED && compared && (ours ^ theirs) & ZYGOSITY) truth.outcomes[at] = WRONG_GENOTYPE;
    } else if (outcome === UNMATCHED) {
      truth.outcomes[at] = MATCHED;
      truth.groups[at] = found.groupCount++;
    }
  }
  return found;
}
