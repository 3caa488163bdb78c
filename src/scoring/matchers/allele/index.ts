import { compareAlleles } from "../../reading/spellings.ts";
import { type Contig, MATCHED, type Matcher, type Matching, UNMATCHED } from "../matcher.ts";
import { distinctAlleles } from "./normalise.ts";

/** A call is true when the truth has the same allele, once both are normalised. */
export const alleleMatcher: Matcher = {
  match: matchAlleles,
  detect: matchAlleles,
  essence: (variants) => distinctAlleles(variants).variants,
};

function matchAlleles(contig: Contig): Matching {
  const [truth, query] = [distinctAlleles(contig.truth, contig.bases), distinctAlleles(contig.query, contig.bases)];
  const [ours, theirs] = [truth.variants, query.variants];
  truth.outcomes.fill(UNMATCHED);
  query.outcomes.fill(UNMATCHED);
  let groupCount = 0;
  for (let t = 0, q = 0; t < ours.count && q < theirs.count; ) {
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
  return { truth, query, groupCount, tooComplex: [] };
}
