import { FAILED_RULES } from "../../outcomes/reasons.ts";
import type { Sv } from "./sv.ts";

/** How two SVs compare, from the furthest from a match to a match. */
const VERDICTS = ["absent", ...FAILED_RULES, "match"] as const;

export interface Comparison {
  truth: Sv;
  call: Sv;
  verdict: (typeof VERDICTS)[number];
  /** From 0 to 100. */
  score: number;
  startDistance: number;
  endDistance: number;
  sizeSimilarity?: number;
  sequenceSimilarity?: number;
}

/** A total order, so that no outcome depends on the order in which pairs were found. */
export function bestFirst(a: Comparison, b: Comparison): number {
  return (
    VERDICTS.indexOf(b.verdict) - VERDICTS.indexOf(a.verdict) ||
    b.score - a.score ||
    a.startDistance - b.startDistance ||
    a.endDistance - b.endDistance ||
    b.truth.entry - a.truth.entry ||
    b.call.entry - a.call.entry
  );
}
