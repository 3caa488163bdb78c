import { CsvError, parse } from "csv-parse/sync";
import type { Problem } from "../core/problems.ts";
import { problem } from "./codes.ts";

export interface TableRow {
  /** Where the row ends. */
  line: number;
  /** Trimmed, and without the empty ones at the end. */
  cells: string[];
}

/**
 * The rows of a table as a person or a spreadsheet saved it, less the empty ones and the comments. They stop at the line
 * `brokenAt`, where a quotation does not end.
 */
export function readRows(bytes: Buffer, delimiter: string): { rows: TableRow[]; brokenAt?: number } {
  const rows: TableRow[] = [];
  let read = 0;
  try {
    parse(bytes, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      bom: true,
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      on_record(record: string[], { lines }) {
        const cells = record.map((cell) => cell.trim());
        const row = { line: lines, cells: cells.slice(0, cells.findLastIndex(Boolean) + 1) };
        if (row.cells.length > 0 && !cells[0]?.startsWith("#")) rows.push(row);
        read = lines;
        return null;
      },
    });
    return { rows };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return { rows, brokenAt: read + 1 };
  }
}

export function openQuote(file: string, line: number): Problem {
  const details = { file, line, hint: "Quote a whole cell, or none of it." };
  return problem("table_invalid", "A quotation mark is not closed at the end of its cell.", details);
}
