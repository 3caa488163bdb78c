import { CsvError, parse } from "csv-parse/sync";
import { fail } from "../core/problems.ts";
import { problem } from "./codes.ts";

export interface TableRow {
  /** Where the row ends. */
  line: number;
  /** Trimmed, and without the empty ones at the end. */
  cells: string[];
}

/** The rows of a table as a person or a spreadsheet saved it, less the empty ones and the comments. */
export function readRows(bytes: Buffer, file: string, delimiter: string): TableRow[] {
  const rows: TableRow[] = [];
  try {
    parse(bytes, {
      delimiter,
      bom: true,
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      on_record(record: string[], { lines }) {
        const cells = record.map((cell) => cell.trim());
        rows.push({ line: lines, cells: cells.slice(0, cells.findLastIndex(Boolean) + 1) });
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const details = { file, line: (rows.at(-1)?.line ?? 0) + 1, hint: "Quote a whole cell, or none of it." };
    fail(problem("table_invalid", "A quotation mark is not closed at the end of its cell.", details), error);
  }
  return rows.filter(({ cells }) => cells.length > 0 && !cells[0]?.startsWith("#"));
}
