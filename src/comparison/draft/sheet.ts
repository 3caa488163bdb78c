import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { readBounded } from "../../core/files.ts";
import { distinctBy, groupsOf } from "../../core/groups.ts";
import { MAX_DOCUMENT_BYTES } from "../../core/limits.ts";
import { fail, failIfAny, type Problem } from "../../core/problems.ts";
import { formatCount, quote, some } from "../../core/text.ts";
import { problem } from "../../formats/codes.ts";
import { readRows, type TableRow } from "../../formats/table.ts";
import { type NamedSample, nameFault } from "./study.ts";

const REQUIRED = ["sample", "truth", "regions", "callset", "query"] as const;
const COLUMNS = [...REQUIRED, "group"] as const;
const MAX_LINES = 2000;

type Column = (typeof COLUMNS)[number];
type Line = Record<Column, string> & { line: number };
type Mistake = [line: number, message: string];

const HEADER_HINT = `A sheet's header names the columns ${REQUIRED.join(", ")}, and perhaps group.`;

/** The samples of a sheet, in its order. Fails with every mistake in it. */
export function readSheet(file: string): { samples: NamedSample[]; warnings: Problem[] } {
  const { header, rows } = readTable(file);
  const names = header.cells.map(columnName);
  const report = (mistakes: Mistake[], hint?: string) =>
    failIfAny(
      mistakes
        .sort(([a], [b]) => a - b)
        .map(([line, message]) => problem("table_invalid", message, { file, line, hint })),
    );
  report(headerMistakes(header.line, names, rows.length), HEADER_HINT);
  const located = (path: string) => (path === "" || isAbsolute(path) ? path : join(dirname(file), path));
  const lines = rows.map(({ line, cells }): Line => {
    const cell = (column: Column) => cells[names.indexOf(column)] ?? "";
    return {
      ...{ line, sample: cell("sample"), callset: cell("callset"), group: cell("group") },
      ...{ truth: located(cell("truth")), regions: located(cell("regions")), query: located(cell("query")) },
    };
  });
  report([
    ...rows
      .filter(({ cells }) => cells.length > names.length)
      .map(({ line, cells }): Mistake => [line, `The line has ${cells.length} cells, and the header ${names.length}.`]),
    ...lines.flatMap((line) => [...cellMistakes(line), ...conflicts(line, lines)]),
    ...absentCallsets(lines),
  ]);
  const unread = header.cells.filter((cell) => cell && !isColumn(cell)).map((cell) => quote(cell));
  const details = { file, line: header.line, hint: HEADER_HINT };
  return {
    samples: groupsOf(lines, ({ sample }) => sample).map(sampleOf),
    warnings:
      unread.length > 0 ? [problem("column_unread", `No use is made of the columns ${some(unread)}.`, details)] : [],
  };
}

const columnName = (cell: string) => cell.toLowerCase().replace(/^#/, "");
const isColumn = (cell: string) => COLUMNS.some((column) => column === columnName(cell));

/** The header is the first line that names two columns. A title may stand above it. */
function readTable(file: string): { header: TableRow; rows: TableRow[] } {
  const bytes = readBounded(file, MAX_DOCUMENT_BYTES);
  const isHeader = ({ cells }: TableRow) => cells.filter(isColumn).length > 1;
  const all = readRows(bytes, file, isHeader);
  const at = all.findIndex(isHeader);
  const details = { file, line: 1, hint: `${HEADER_HINT} Save it as CSV or TSV.` };
  const header = all[at] ?? fail(problem("table_invalid", "The sheet has no header.", details));
  return { header, rows: all.slice(at + 1) };
}

function headerMistakes(line: number, names: readonly string[], rows: number): Mistake[] {
  return [
    ...REQUIRED.filter((it) => !names.includes(it)).map((it) => `The header lacks the column ${quote(it)}.`),
    ...COLUMNS.filter((it) => names.indexOf(it) < names.lastIndexOf(it)).map(
      (it) => `Two columns are named ${quote(it)}.`,
    ),
    ...(rows === 0 ? ["No line follows the header."] : []),
    ...(rows > MAX_LINES ? [`More than ${formatCount(MAX_LINES)} lines follow the header.`] : []),
  ].map((message) => [line, message]);
}

function cellMistakes(line: Line): Mistake[] {
  const faultOf = (column: Column, value: string) => {
    if (column === "sample" && value.toLowerCase() === "all") return "is the name of the pooled rows";
    if (column === "sample" || column === "callset" || column === "group") return nameFault(value);
    if (!existsSync(value)) return "does not exist; paths start from the sheet's folder";
    return statSync(value).isFile() ? undefined : "is not a file";
  };
  return COLUMNS.flatMap((column): Mistake[] => {
    const value = line[column];
    if (value === "") return column === "group" ? [] : [[line.line, `The ${column} cell is empty.`]];
    const fault = faultOf(column, value);
    return fault ? [[line.line, `The ${column} ${quote(value)} ${fault}.`]] : [];
  });
}

/** How a line contradicts an earlier one. */
function conflicts(line: Line, lines: readonly Line[]): Mistake[] {
  const earlier = lines.filter((it) => it.line < line.line);
  const siblings = earlier.filter(({ sample }) => sample !== "" && sample === line.sample);
  const [first] = siblings;
  const twin = siblings.find(({ callset }) => callset !== "" && callset === line.callset);
  const respelt = (["sample", "callset", "group"] as const).flatMap((column) => {
    const other = earlier.find((it) => it[column].toLowerCase() === line[column].toLowerCase());
    return other && other[column] !== line[column]
      ? [`The ${column} ${quote(line[column])} is spelt ${quote(other[column])} on line ${other.line}.`]
      : [];
  });
  const differing = (["truth", "regions", "group"] as const).filter(
    (column) => first && first[column] !== line[column] && (column === "group" || (first[column] && line[column])),
  );
  return [
    ...respelt,
    ...differing.map(
      (column) => `The ${column} cell of ${quote(line.sample)} differs from that on line ${first?.line}.`,
    ),
    ...(twin ? [`${quote(line.sample)} has the callset ${quote(line.callset)} on line ${twin.line} already.`] : []),
  ].map((message) => [line.line, message]);
}

/** A callset that skipped its hard samples would have the better pooled figures. */
function absentCallsets(lines: readonly Line[]): Mistake[] {
  const callsets = distinctBy(
    lines.map(({ callset }) => callset).filter((name) => !nameFault(name)),
    (name) => name.toLowerCase(),
  );
  // A name that is wrong has been reported, and may be the one that seems to be absent.
  const strays = lines.filter(({ sample }) => nameFault(sample));
  const named = lines.filter((line) => !strays.includes(line));
  return groupsOf(named, ({ sample }) => sample.toLowerCase()).flatMap((own): Mistake[] => {
    const [first] = own;
    const present = [...own, ...strays].map(({ callset }) => callset.toLowerCase());
    const absent = callsets.filter((name) => !present.includes(name.toLowerCase())).map((name) => quote(name));
    if (absent.length === 0 || present.some(nameFault)) return [];
    return [[first.line, `${quote(first.sample)} has no line for ${some(absent)}. Every sample needs every callset.`]];
  });
}

function sampleOf(lines: readonly [Line, ...Line[]]): NamedSample {
  const [{ sample, group, truth, regions }] = lines;
  const calls = new Map(lines.map(({ callset, query }) => [callset, query]));
  return { id: sample, group: group || undefined, truth: [truth], regions, calls };
}
