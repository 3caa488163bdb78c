import { formatRatio } from "../scoring/rows.ts";
import type { Column, Table } from "./model.ts";

export const TYPES = { snv: "SNV", indel: "Indel", sv: "SV", all: "All" };

/** A longer table that is not about a failure becomes an appendix. */
export const MOST_PLAIN_ROWS = 40;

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

export function withoutEmptyColumns(table: Table): Table {
  const filled = table.columns.map((_, at) => table.rows.some((row) => row[at]));
  const kept = <Cell>(cells: Cell[]) => cells.filter((_, at) => filled[at]);
  return { ...table, columns: kept(table.columns), rows: table.rows.map(kept) };
}
