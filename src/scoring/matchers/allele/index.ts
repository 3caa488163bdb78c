import { compareAlleles } from "../../reading/spellings.ts";
import { type Contig, MATCHED, type Matcher, type Matching, type Side, UNMATCHED } from "../matcher.ts";
import { mayShift } from "./align.ts";
import { distinctAlleles } from "./normalise.ts";

/** A call is true when the truth has the same allele, once both are normalised. */
export const alleleMatcher: Matcher = {
  match: matchAlleles,
  detect: matchAlleles,
  needsBases: mayShift,
  essence: (variants) => distinctAlleles(variants).variants,
};

function matchAlleles(contig: Contig): Matching {
  const [truth, query] = [distinctAlleles(contig.truth, contig.bases), distinctAlleles(contig.query, contig.bases)];
  truth.outcomes.fill(UNMATCHED);
  query.outcomes.fill(UNMATCHED);
  return { truth, query, groupCount: pairUp(truth, query), tooComplex: [] };
}

/** Makes a group of each allele that both sides have, and returns how many there are. */
function pairUp(truth: Side, query: Side): number {
  let groupCount = 0;
  for (let t = 0, q = 0; t < truth.variants.count && q < query.variants.count; ) {
    const ours = truth.variants;
    const theirs = query.variants;
    const order =
      ours.positions[t]! - theirs.positions[q]! ||
      compareAlleles(ours.spellings, ours.codes[t]!, theirs.spellings, theirs.codes[q]!);
    if (order === 0) {
      truth.outcomes[t] = query.outcomes[q] = MATCHED;
      truth.groups[t] = query.groups[q] = groupCount++;
    }
    if (order <= 0) t++;
    if (order >= 0) q++;
  }
  return groupCount;
}
