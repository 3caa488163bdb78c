import { type Explanation, REASON, type Reason } from "../../outcomes/reasons.ts";
import { FILTERED, NOT_CARRIED, STATE, type Variants } from "../../reading/variants.ts";
import { type Contig, MATCHED, UNMATCHED } from "../matcher.ts";
import { compareNear } from "./compare.ts";
import { bestFirst, type Comparison } from "./comparison.ts";
import { type Entrants, notEntered } from "./entrants.ts";
import type { Rules } from "./rules.ts";
import { isTooSmall, type Sv } from "./sv.ts";

type SideName = "truth" | "query";

/** The record of the other side that matched one, or came closest. */
interface Candidate {
  pair: Comparison;
  sv: Sv;
  origin: number;
  reason: Reason;
}

export function explainSide(
  name: SideName,
  contig: Contig,
  sides: Record<SideName, Entrants>,
  chosen: readonly Comparison[],
  rules: Rules,
): Explanation {
  const otherName = name === "truth" ? "query" : "truth";
  const [side, other] = [sides[name], sides[otherName]];
  const best = new Array<Candidate | undefined>(side.svs.length).fill(undefined);
  const offer = (pair: Comparison, { origins }: Variants, ifAlike: (entry: number) => Reason) => {
    const [{ entry }, sv] = name === "truth" ? [pair.truth, pair.call] : [pair.call, pair.truth];
    const rival = best[entry];
    if (pair.verdict === "absent" || (rival && bestFirst(rival.pair, pair) <= 0)) return;
    const reason = pair.verdict === "match" ? ifAlike(sv.entry) : pair.verdict;
    best[entry] = { pair, sv, origin: origins[sv.entry]!, reason };
  };
  const errors = side.svs.filter((sv) => side.outcomes[sv.entry] === UNMATCHED && !isTooSmall(sv, rules));
  const search = ({ svs, variants }: Pick<Entrants, "svs" | "variants">, ifAlike: (entry: number) => Reason) => {
    const [truths, calls] = name === "truth" ? [errors, svs] : [svs, errors];
    compareNear(truths, calls, contig.name, rules, (pair) => offer(pair, variants, ifAlike));
  };

  for (const pair of chosen) offer(pair, other.variants, () => ".");
  search(other, (entry) => (other.outcomes[entry] === MATCHED ? "taken" : "outside_regions"));
  const aside = notEntered(contig, contig[otherName], other, rules);
  search(aside, (entry) => WHY_NOT_ENTERED[aside.variants.flags[entry]! & STATE] ?? "size_limit");

  const reasonOf = (sv: Sv) => best[sv.entry]?.reason ?? (isTooSmall(sv, rules) ? "too_small" : "absent");
  return {
    reasons: Uint8Array.from(side.svs, (sv) => REASON[reasonOf(sv)]),
    counterparts: Int32Array.from(best, (candidate) => candidate?.origin ?? -1),
    columns: (record) => columnsOf(side.svs[record]!, best[record]),
  };
}

const WHY_NOT_ENTERED: Record<number, Reason> = { [FILTERED]: "filtered", [NOT_CARRIED]: "not_carried" };

/** In the order of `STRUCTURAL.columns`. */
function columnsOf(own: Sv, candidate?: Candidate): (string | number | undefined)[] {
  const { sv, pair } = candidate ?? {};
  return [
    ...[own.type, own.size || undefined, own.end],
    ...[sv && sv.start + 1, sv?.type, sv?.size || undefined],
    ...[pair?.sizeSimilarity, pair?.sequenceSimilarity].map((similarity) => similarity?.toFixed(4)),
  ];
}
