import { breakendReach, compareBreakends } from "./breakends.ts";
import type { Comparison } from "./comparison.ts";
import type { Rules } from "./rules.ts";
import { sequenceSimilarity } from "./similarity.ts";
import type { Sv } from "./sv.ts";

/** Compares each truth SV with each call near it. Both lists are in order of `start`. */
export function compareNear(
  truths: readonly Sv[],
  calls: readonly Sv[],
  contig: string,
  rules: Rules,
  visit: (comparison: Comparison) => void,
): void {
  // Twice `refdist`, so that a call that is too far can be named as that.
  const reach = Math.max(2 * rules.refdist, breakendReach(rules) + 1);
  const compare = (truth: Sv, call: Sv) =>
    visit(
      truth.type === "BND" || call.type === "BND"
        ? compareBreakends(truth, call, contig, rules)
        : compareSpans(truth, call, rules),
    );
  // Each pair is found from the one that starts first, so a long SV costs only the pairs that it is in.
  for (let t = 0, c = 0; t < truths.length && c < calls.length; ) {
    const [truth, call] = [truths[t]!, calls[c]!];
    if (truth.start <= call.start) {
      for (let at = c; at < calls.length && calls[at]!.start < truth.end + reach; at++) compare(truth, calls[at]!);
      t++;
    } else {
      for (let at = t; at < truths.length && truths[at]!.start < call.end + reach; at++) compare(truths[at]!, call);
      c++;
    }
  }
}

function compareSpans(truth: Sv, call: Sv, rules: Rules): Comparison {
  const [startDistance, endDistance] = [Math.abs(truth.start - call.start), Math.abs(truth.stop - call.stop)];
  const near = call.start < truth.stop + rules.refdist && truth.start - rules.refdist < call.stop;
  const sizeSimilarity = Math.min(truth.size, call.size) / Math.max(truth.size, call.size);
  const overlap = reciprocalOverlap(truth, call);
  const judged = (verdict: Comparison["verdict"], sequenceSimilarity?: number): Comparison => {
    const score = (((sequenceSimilarity ?? 0) + sizeSimilarity + overlap) / 3) * 100;
    return { truth, call, verdict, score, startDistance, endDistance, sizeSimilarity, sequenceSimilarity };
  };
  if (!rules.typeignore && typeOf(truth, rules) !== typeOf(call, rules)) return judged(near ? "wrong_type" : "absent");
  if (sizeSimilarity < rules.pctsize) return judged(near ? "wrong_size" : "absent");
  if (!near) return judged("too_far");
  if (overlap < rules.pctovl) return judged("low_overlap");
  if (rules.pctseq === 0 || !truth.sequence || !call.sequence) return judged("match");
  const rolls = !rules.no_roll && endDistance > 0 && !(truth.type === "INV" && call.type === "INV");
  const similarity = sequenceSimilarity(truth.sequence(), call.sequence(), rolls ? truth.start - call.start : 0);
  return judged(similarity < rules.pctseq ? "wrong_sequence" : "match", similarity);
}

const typeOf = ({ type }: Sv, { no_dup_to_ins }: Rules) => (type === "DUP" && !no_dup_to_ins ? "INS" : type);

/** An insertion is taken to reach half its size to either side. */
function reciprocalOverlap(a: Sv, b: Sv): number {
  const margin = ({ type, size }: Sv) => (type === "INS" ? Math.floor(size / 2) : 0);
  const [aStart, aEnd] = [a.start - margin(a), a.stop + margin(a)];
  const [bStart, bEnd] = [b.start - margin(b), b.stop + margin(b)];
  return Math.max(0, Math.min(aEnd, bEnd) - Math.max(aStart, bStart)) / Math.max(aEnd - aStart, bEnd - bStart);
}
