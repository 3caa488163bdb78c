import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { problem as coreProblem } from "../../core/codes.ts";
import { MAX_DOCUMENT_BYTES } from "../../core/limits.ts";
import { fail, failIfAny, type Problem } from "../../core/problems.ts";
import { formatBytes, formatCount, quote } from "../../core/text.ts";
import { readChunks, type Scanned } from "../../formats/chunks.ts";
import { problem } from "../../formats/codes.ts";
import { readRows, type TableRow } from "../../formats/table.ts";
import { stratumNameSchema } from "../../scoring/options.ts";
import { localPathSchema } from "../plan/tool-schema.ts";

const MAX_STRATA = 1000;
const HINT = "Each line has a name, a tab and a BED's path. There is no header.";

export interface ListedBed {
  name: string;
  /** As written, and so relative to the table. */
  path: string;
  line: number;
}

/** Hashes and parses a table of stratifications, in the two columns of Genome in a Bottle and hap.py. */
export async function scanStrataTable(file: string): Promise<Scanned & { listed: ListedBed[] }> {
  const chunks: Buffer[] = [];
  let rows: TableRow[] = [];
  const keep = (chunk: Buffer, offset: number) => {
    if (offset + chunk.length > MAX_DOCUMENT_BYTES)
      fail(coreProblem("file_too_large", `The table is larger than ${formatBytes(MAX_DOCUMENT_BYTES)}.`));
    chunks.push(Buffer.from(chunk));
  };
  const { hashed, problems } = await readChunks(file, {}, keep, () => {
    rows = readRows(Buffer.concat(chunks), file, ({ cells }) => cells.length > 1);
  });
  const listed = rows.map(({ line, cells: [name = "", path = ""] }) => ({ name, path, line }));
  return { hashed, listed, problems: problems.length > 0 ? problems : tableProblems(file, rows) };
}

/** What a table lists, once each of its lines is sound and names a file. */
export async function readStrataTable(file: string): Promise<ListedBed[]> {
  const { listed, problems } = await scanStrataTable(file);
  const absent = listed
    .filter(
      ({ path, line }) =>
        !problems.some((it) => (it.line ?? line) === line) && !existsSync(resolve(dirname(file), path)),
    )
    .map(({ path, line }) =>
      problem("table_invalid", `The BED ${quote(path)} does not exist.`, {
        file,
        line,
        hint: `Paths start from the table's folder. ${HINT}`,
      }),
    );
  failIfAny([...problems, ...absent].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));
  return listed;
}

function tableProblems(file: string, rows: readonly TableRow[]): Problem[] {
  const invalid = (message: string, line?: number) => problem("table_invalid", message, { file, line, hint: HINT });
  if (rows.length === 0) return [invalid("The table lists no stratification.")];
  if (rows.length > MAX_STRATA) return [invalid(`The table has more than ${formatCount(MAX_STRATA)} lines.`)];
  return rows.flatMap((row) => {
    const fault = faultOf(row, rows);
    return fault ? [invalid(fault, row.line)] : [];
  });
}

function faultOf({ line, cells }: TableRow, rows: readonly TableRow[]): string | undefined {
  const [name = "", path] = cells;
  if (cells.length === 1) return `No tab and path follow ${quote(name)}.`;
  const [misnamed] = stratumNameSchema.safeParse(name).error?.issues ?? [];
  if (misnamed) return `The name ${quote(name)} ${misnamed.message}.`;
  if (!localPathSchema.safeParse(path).success) return `The BED of ${quote(name)} must be a local path.`;
  const first = rows.find((row) => row.cells[0] === name)?.line;
  return first === line ? undefined : `${quote(name)} is on line ${first} already.`;
}
