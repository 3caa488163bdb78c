import { formatRatio, type Row } from "../scoring/rows.ts";
import { numeric } from "./table.ts";

export const TYPES = { snv: "SNV", indel: "Indel", sv: "SV", all: "All" };

export const METRICS = ["recall", "precision", "f1"] as const;
export type Metric = (typeof METRICS)[number];

/** F1 has none. */
export function intervalOf(row: Row, metric: Metric): [low: number, high: number] | undefined {
  const [low, high] = metric === "f1" ? [null, null] : [row[`${metric}_low`], row[`${metric}_high`]];
  return low === null || high === null ? undefined : [low, high];
}

export function formatEstimate(value: number | null, interval?: (number | null)[]): string {
  return `${formatRatio(value)}${value !== null && interval ? ` (${interval.map((it) => formatRatio(it)).join("–")})` : ""}`;
}

export function formatFigure(row: Row | undefined, metric: Metric): string {
  return formatEstimate(row?.[metric] ?? null, row && intervalOf(row, metric));
}

export const ESTIMATES = {
  "Recall (95% CI)": numeric((row: Row) => formatFigure(row, "recall")),
  "Precision (95% CI)": numeric((row: Row) => formatFigure(row, "precision")),
};
