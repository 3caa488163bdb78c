import type { Problem } from "../core/problems.ts";
import { own } from "../core/text.ts";
import { problem } from "./codes.ts";
import { describeCallset, findRow, type Row } from "./rows.ts";
import type { Threshold, ThresholdFields } from "./thresholds.ts";

/** 0.99 − 0.98 is a little over 0.01 in binary. */
export const ROUNDING = 1e-12;

const METRIC_NAMES = { f1: "F1", detection_limit: "limit of detection" };

export function describeThreshold({ type, metric, stratum = "all", bound }: ThresholdFields): string {
  const kind = { snv: "SNV", indel: "Indel", sv: "SV", all: "Overall" }[type];
  return `${kind} ${own(METRIC_NAMES, metric) ?? metric}${stratum === "all" ? "" : ` in ${stratum}`}${bound === "lower" ? " (lower bound)" : ""}`;
}

/** A threshold's figure, or why there is none. */
export function measure(
  rows: readonly Row[],
  threshold: Threshold,
  callset: string,
  sample?: string,
): number | Problem {
  const { type, metric, stratum = "all", bound } = threshold;
  const row = findRow(rows, { sample, callset, type, stratum });
  const what = `${describeThreshold(threshold)} of ${describeCallset({ sample, callset })}`;
  if (!row) {
    const hint = "Name a callset, type and stratum that the evaluator reports.";
    return problem("gate_row_missing", `${what} is not among the scores.`, { hint });
  }
  if (row.tp + row.fn === 0) {
    const hint = "Check the truth, its filters and the regions.";
    return problem("gate_no_truth", `${what} cannot be judged: there is no truth variant of that kind.`, { hint });
  }
  const value = bound === "lower" ? (metric === "f1" ? null : row[`${metric}_low`]) : row[metric];
  const why = row.fp === null ? "this stratum has recall only" : "there is no call of that kind";
  return value ?? problem("gate_undefined", `${what} is NaN: ${why}.`);
}
