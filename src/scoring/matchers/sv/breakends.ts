import { type Mate, mateOf } from "../../reading/shapes.ts";
import { bestFirst, type Comparison } from "./comparison.ts";
import type { Rules } from "./rules.ts";
import type { Sv } from "./sv.ts";

/** No CIPOS or CIEND lets two breakends match from further apart, or a caller could claim to be everywhere. */
const WIDEST_INTERVAL = 1000;

interface Junction extends Mate {
  position: number;
}

/** The distance from which no two breakends match. */
export const breakendReach = ({ bnddist }: Rules): number => Math.max(2 * bnddist, WIDEST_INTERVAL);

/** Compares two SVs of which one or both are breakends, by the pair of their junctions that agrees best. */
export function compareBreakends(truth: Sv, call: Sv, contig: string, rules: Rules): Comparison {
  const reach = breakendReach(rules);
  const within = (distance: number, interval: "cipos" | "ciend") =>
    distance < Math.min(reach, 2 * rules.bnddist + truth[interval] + call[interval]);
  const compare = (ours: Junction, theirs: Junction): Comparison => {
    const startDistance = Math.abs(ours.position - theirs.position);
    const endDistance = Math.abs(ours.matePosition - theirs.matePosition);
    const near = within(startDistance, "cipos");
    let verdict: Comparison["verdict"] = near && within(endDistance, "ciend") ? "match" : "too_far";
    if (ours.mateContig !== theirs.mateContig || endDistance >= reach) verdict = near ? "wrong_mate" : "absent";
    else if (ours.form !== theirs.form) verdict = near ? "wrong_orientation" : "absent";
    else if (startDistance >= reach) verdict = "absent";
    const score = Math.max(0, (1 - (startDistance + endDistance) / 2 / (2 * rules.bnddist)) * 100);
    return { truth, call, verdict, score, startDistance, endDistance };
  };
  const theirs = junctionsOf(call, contig, rules);
  const pairs = junctionsOf(truth, contig, rules).flatMap((ours) => theirs.map((it) => compare(ours, it)));
  const [startDistance, endDistance] = [Math.abs(truth.start - call.start), Math.abs(truth.end - call.end)];
  const verdict = within(Math.min(startDistance, endDistance), "cipos") ? "wrong_type" : "absent";
  return pairs.sort(bestFirst)[0] ?? { truth, call, verdict, score: 0, startDistance, endDistance };
}

/** The breakends that spell an SV. A duplication is taken to be in tandem. */
function junctionsOf({ type, alt, start, end }: Sv, contig: string, { no_decompose }: Rules): Junction[] {
  const before = start + 1;
  const mate = alt === undefined ? undefined : mateOf(alt);
  if (mate) return [{ ...mate, position: before }];
  const join = (position: number, form: Mate["form"], matePosition: number, mateForm: Mate["form"]) => [
    { position, form, mateContig: contig, matePosition },
    { position: matePosition, form: mateForm, mateContig: contig, matePosition: position },
  ];
  if (no_decompose) return [];
  if (type === "DEL") return join(before, "t[p[", end + 1, "]p]t");
  if (type === "DUP") return join(before + 1, "]p]t", end, "t[p[");
  if (type === "INV") return [...join(before, "t]p]", end, "t]p]"), ...join(before + 1, "[p[t", end + 1, "[p[t")];
  return [];
}
