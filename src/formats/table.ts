import { CsvError, parse } from "csv-parse/sync";
import { fail } from "../core/problems.ts";
import { problem } from "./codes.ts";

export interface TableRow {
  /** Where the row ends. */
  line: number;
  /** Trimmed, and without the empty ones at the end. */
  cells: string[];
}

const SEPARATORS = ["\t", ",", ";", "|"];

/**
 * The rows of a table as a person or a spreadsheet saved it, less the empty ones and the comments. Its separator is the
 * first under which some row `fits`.
 */
export function readRows(bytes: Buffer, file: string, fits: (row: TableRow) => boolean): TableRow[] {
  const readings = SEPARATORS.map((separator) => split(bytes, separator));
  const { rows = [], brokenAt } = readings.find(({ rows }) => rows.some(fits)) ?? readings[0] ?? {};
  if (!brokenAt) return rows;
  const details = { file, line: brokenAt, hint: "Quote a whole cell, or none of it." };
  return fail(problem("table_invalid", "A quotation mark is not closed at the end of its cell.", details));
}

/** A full row that starts with `#N/A` or `#REF!` is a mistake, and must not drop out unseen. */
function isComment({ cells: [first = "", ...others] }: TableRow): boolean {
  return /^#(\s|$)/.test(first) || (first.startsWith("#") && others.length === 0);
}

/** The rows stop at the line `brokenAt`, where a quotation does not end. */
function split(bytes: Buffer, delimiter: string): { rows: TableRow[]; brokenAt?: number } {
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
        if (row.cells.length > 0 && !isComment(row)) rows.push(row);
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
