import { formatCount } from "../core/text.ts";
import type { Table } from "./model.ts";

/** A longer table that is not about a failure becomes an appendix. */
export const MOST_PLAIN_ROWS = 40;

type Cell<Item> = (item: Item) => string | undefined;

/** By label, how each column reads an item. One that is `false` is left out. */
export type Columns<Item> = Record<string, Cell<Item> | { numeric: Cell<Item> } | false>;

/** A row for each item. The title may be empty. */
export function table<Item>(title: string, items: readonly Item[], columns: Columns<NoInfer<Item>>): Table {
  const shown = Object.entries(columns).flatMap(([label, it]) =>
    it ? [{ label, numeric: "numeric" in it, cell: "numeric" in it ? it.numeric : it }] : [],
  );
  const rows = items.map((item) => shown.map(({ cell }) => cell(item) ?? ""));
  return { kind: "table", title, columns: shown.map(({ label, numeric }) => ({ label, numeric })), rows };
}

/** A column of figures. A number is a count, and null is one that is not known. */
export function numeric<Item>(read: (item: Item) => string | number | null | undefined): { numeric: Cell<Item> } {
  const format = (it: ReturnType<typeof read>) => (it === null ? "n/a" : typeof it === "number" ? formatCount(it) : it);
  return { numeric: (item) => format(read(item)) };
}

/** A column that a table has only when one of its items names a sample. */
export function sampleColumn(items: readonly { sample?: string }[]): Cell<{ sample?: string }> | false {
  return items.some(({ sample }) => sample !== undefined) && (({ sample }) => sample);
}

export function withoutEmptyColumns(table: Table): Table {
  const filled = table.columns.map((_, at) => table.rows.some((row) => row[at]));
  const kept = <Cell>(cells: Cell[]) => cells.filter((_, at) => filled[at]);
  return { ...table, columns: kept(table.columns), rows: table.rows.map(kept) };
}
