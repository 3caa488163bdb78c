import { TOO_SMALL } from "../../reading/variants.ts";
import { type Contig, MATCHED, type Matcher, type Matching, UNMATCHED } from "../matcher.ts";
import { compareNear } from "./compare.ts";
import { bestFirst, type Comparison } from "./comparison.ts";
import { type Entrants, eachAlone, enter, setBeyondLimits } from "./entrants.ts";
import { explainSide } from "./explain.ts";
import { type Rules, rulesOf } from "./rules.ts";
import { isTooSmall } from "./sv.ts";

/** A structural variant of the truth and a call match when they are alike in type, place, size and sequence. */
export const svMatcher: Matcher = {
  match(contig, options) {
    const rules = rulesOf(options);
    return matchSvs(contig, enter(contig, contig.truth, rules.sizemin, rules), rules);
  },
  // Every listed variant has an outcome, whatever its size, and one call may show several, as a deletion does its ends.
  detect(contig, options) {
    const rules: Rules = { ...rulesOf(options), sizemax: Infinity, pick: "multi" };
    return matchSvs(contig, enter(contig, contig.truth, 0, rules), rules);
  },
  essence: (variants) => eachAlone(variants, (entry) => variants.counts(entry)),
};

function matchSvs(contig: Contig, truth: Entrants, rules: Rules): Matching {
  const query = enter(contig, contig.query, rules.sizefilt, rules);
  const unmatched = ({ svs, outcomes }: Entrants) => svs.filter(({ entry }) => outcomes[entry] === UNMATCHED);
  const pairs: Comparison[] = [];
  const truths = unmatched(truth).filter((sv) => !isTooSmall(sv, rules));
  compareNear(truths, unmatched(query), contig.name, rules, (pair) => pair.verdict === "match" && pairs.push(pair));
  const { chosen, groupCount } = pick(pairs.sort(bestFirst), truth, query, rules);
  // A call a little under the size limit may match, and is never false.
  for (const sv of query.svs) {
    if (query.outcomes[sv.entry] === MATCHED || !isTooSmall(sv, rules)) continue;
    query.outcomes[sv.entry] = 0;
    setBeyondLimits(query.beyondLimits, query.variants, sv.entry, TOO_SMALL);
  }
  return {
    ...{ truth, query, groupCount, tooComplex: [] },
    explain: (name) => explainSide(name, contig, { truth, query }, chosen, rules),
  };
}

/** Takes each pair whose records are both free or, under `multi`, of which one is. That one joins the other's group. */
function pick(pairs: readonly Comparison[], truth: Entrants, query: Entrants, rules: Rules) {
  const chosen: Comparison[] = [];
  let groupCount = 0;
  for (const pair of pairs) {
    const [record, call] = [pair.truth.entry, pair.call.entry];
    const [found, used] = [truth.outcomes[record] === MATCHED, query.outcomes[call] === MATCHED];
    if (rules.pick === "multi" ? found && used : found || used) continue;
    const group = found ? truth.groups[record]! : used ? query.groups[call]! : groupCount++;
    truth.groups[record] = query.groups[call] = group;
    truth.outcomes[record] = query.outcomes[call] = MATCHED;
    chosen.push(pair);
  }
  return { chosen, groupCount };
}
