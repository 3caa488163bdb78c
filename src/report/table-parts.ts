import { formatRatio } from "../scoring/rows.ts";
import type { Column } from "./model.ts";

export const TYPES = { snv: "SNV", indel: "Indel", sv: "SV", all: "All" };

export const labelled = (...labels: string[]): Column[] => labels.map((label) => ({ label }));
export const numeric = (...labels: string[]): Column[] => labels.map((label) => ({ label, numeric: true }));

export function formatEstimate(value: number | null, low: number | null, high: number | null): string {
  return value === null ? "n/a" : `${formatRatio(value)} (${formatRatio(low)}–${formatRatio(high)})`;
}

/** A column that a table has only when one of its items names a sample. */
export function sampleColumn(items: readonly { sample?: string }[]) {
  const shown = items.some(({ sample }) => sample !== undefined);
  return {
    columns: shown ? labelled("Sample") : [],
    cells: ({ sample = "" }: { sample?: string }): string[] => (shown ? [sample] : []),
  };
}
