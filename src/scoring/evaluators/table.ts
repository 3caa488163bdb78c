import { CsvError, type Options, parse } from "csv-parse/sync";
import { KiB } from "../../core/limits.ts";
import { fail } from "../../core/problems.ts";
import { formatBytes, formatCount } from "../../core/text.ts";
import { problem } from "../codes.ts";
import type { Counts } from "../rows.ts";

/** hap.py's extended table has about 25 rows for each stratum, of under 1 KiB each. */
const MAX_ROWS = 100_000;
const MAX_LINE_LENGTH = 64 * KiB;
const LONG_LINE = new RegExp(`^.{${MAX_LINE_LENGTH + 1}}`, "m");

/** One line of an evaluator's table. Columns are read by name, since their order varies between versions. */
export interface Line {
  text(column: string): string | undefined;
  count(column: string): number;
}

export function invalid(message: string, line?: number): never {
  const hint = "Check the format and the output role that the plan declares, and the evaluator's log.";
  return fail(problem("evaluator_output_invalid", message, { line, hint }));
}

export function readTable(text: string, required: readonly string[], options: Options = {}): Line[] {
  if (LONG_LINE.test(text)) invalid(`A line is longer than ${formatBytes(MAX_LINE_LENGTH)}.`);
  const [header, ...records] = parseRecords(text, { ...options, to: MAX_ROWS + 2 });
  if (records.length > MAX_ROWS) invalid(`The table has more than ${formatCount(MAX_ROWS)} rows.`);
  const absent = required.filter((column) => !header?.record.includes(column));
  if (!header || absent.length > 0) invalid(`The table lacks the columns ${absent.join(", ")}.`, header?.info.lines);
  return records.map(({ record, info }) => {
    const text = (column: string) => record[header.record.indexOf(column)];
    const count = (column: string) =>
      /^\d{1,15}(\.0*)?$/.test(text(column) ?? "")
        ? Number(text(column))
        : invalid(`${column} is not a count.`, info.lines);
    return { text, count };
  });
}

function parseRecords(text: string, options: Options): { record: string[]; info: { lines: number } }[] {
  try {
    return parse(text, {
      ...options,
      info: true,
      skip_empty_lines: true,
      record_delimiter: ["\r\n", "\n", "\r"],
    }) as never;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return invalid("The table is cut short or malformed.", error.lines as number);
  }
}

/** Adds up the counts that share a type and stratum. */
export function sumCounts(parts: readonly Counts[]): Counts[] {
  const sums = new Map<string, Counts>();
  for (const part of parts) {
    const key = `${part.type} ${part.stratum}`;
    const sum = sums.get(key);
    if (!sum) sums.set(key, { ...part });
    else for (const field of ["tp", "fp", "fn", "query_tp"] as const) if (part[field]) sum[field]! += part[field];
  }
  return [...sums.values()];
}

/** Two tables in one file would leave it open which was meant. */
export function requireDistinct(keys: readonly string[]): void {
  if (new Set(keys).size < keys.length) invalid("The table has the same row twice.");
}
