import type { Regions } from "../../formats/regions.ts";
import type { MatcherName } from "../../scoring/options.ts";
import { type OutcomeTable, placeOfLine, readOutcomes } from "../../scoring/outcomes/read-table.ts";
import type { RecordType } from "../../scoring/rows.ts";
import { type Cell, safeTogether } from "./overlaps.ts";

type TruthCells = Record<RecordType, Cell[]>;

/** Groups the truth variants of an evaluation by their type, and by the stratifications that they lie in. */
export async function truthCells(
  table: OutcomeTable,
  strata: ReadonlyMap<string, Regions>,
  matcher: MatcherName,
): Promise<TruthCells> {
  const cells = { snv: new Map<string, Cell>(), indel: new Map<string, Cell>(), sv: new Map<string, Cell>() };
  const named = [...strata];
  const truth = (block: Buffer, from: number, to: number) => {
    const { type, liesIn } = placeOfLine(block.toString("utf8", from, to), matcher);
    const names = named.filter(([, regions]) => liesIn(regions)).map(([name]) => name);
    const [typed, key] = [cells[type], names.join(" ")];
    const cell = typed.get(key) ?? { strata: new Set(names), count: 0 };
    cell.count++;
    typed.set(key, cell);
  };
  await readOutcomes(table, { truth });
  return { snv: [...cells.snv.values()], indel: [...cells.indel.values()], sv: [...cells.sv.values()] };
}

/** Each type and stratification that would, with the larger ones, give a few variants away. */
export function revealingRows(names: readonly string[], cells: TruthCells, minimum: number): string[] {
  return Object.entries(cells).flatMap(([type, typed]) => {
    const sites = new Map(
      names.map((name) => [name, typed.reduce((sum, it) => sum + (it.strata.has(name) ? it.count : 0), 0)]),
    );
    const largestFirst = names.toSorted((a, b) => (sites.get(b) ?? 0) - (sites.get(a) ?? 0));
    const safe = safeTogether(largestFirst, typed, minimum);
    return names.filter((name) => !safe.includes(name)).map((name) => `${type} ${name}`);
  });
}
