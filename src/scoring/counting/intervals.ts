import betaincinv from "@stdlib/math-base-special-betaincinv";
import type { Counts, Row } from "../rows.ts";

const TAIL = 0.025;

/**
 * The 95% Jeffreys interval of a proportion. With no success or no failure it is too narrow, so there the exact
 * binomial bound takes its place, as in som.py.
 */
export function jeffreys(successes: number, trials: number): [low: number, high: number] {
  if (successes === 0) return [0, 1 - TAIL ** (1 / trials)];
  if (successes === trials) return [TAIL ** (1 / trials), 1];
  const quantile = (tail: number) => betaincinv(tail, successes + 0.5, trials - successes + 0.5);
  return [quantile(TAIL), quantile(1 - TAIL)];
}

export function proportion(successes: number, failures: number | null) {
  if (failures === null || successes + failures === 0) return { point: null, low: null, high: null };
  const [low, high] = jeffreys(successes, successes + failures);
  return { point: successes / (successes + failures), low, high };
}

function harmonicMean(a: number | null, b: number | null): number | null {
  if (a === null || b === null) return null;
  return a + b === 0 ? 0 : (2 * a * b) / (a + b);
}

export function toRow(callset: string, counts: Counts): Row {
  const recall = proportion(counts.tp, counts.fn);
  const precision = proportion(counts.query_tp ?? counts.tp, counts.fp);
  return {
    callset,
    ...counts,
    recall: recall.point,
    precision: precision.point,
    f1: harmonicMean(recall.point, precision.point),
    recall_low: recall.low,
    recall_high: recall.high,
    precision_low: precision.low,
    precision_high: precision.high,
  };
}
