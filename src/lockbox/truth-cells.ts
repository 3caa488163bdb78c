import { overlaps, type Regions } from "../formats/regions.ts";
import { eachTruthVariant, type OutcomeTable } from "../scoring/changes.ts";
import type { Cell } from "./overlaps.ts";

export type TruthCells = Record<"snv" | "indel", Cell[]>;

/** Groups the truth variants of an evaluation by their type, and by the stratifications that they lie in. */
export async function truthCells(table: OutcomeTable, strata: ReadonlyMap<string, Regions>): Promise<TruthCells> {
  const cells = { snv: new Map<string, Cell>(), indel: new Map<string, Cell>() };
  const named = [...strata];
  await eachTruthVariant(table, (_, block, from, to) => {
    const [contig = "", position, ref = "", alt = ""] = block.toString("utf8", from, to).split("\t");
    const start = Number(position) - 1;
    const names = named.filter(([, it]) => overlaps(it.get(contig), start, start + ref.length)).map(([name]) => name);
    const [typed, key] = [ref.length === alt.length ? cells.snv : cells.indel, names.join(" ")];
    const cell = typed.get(key) ?? { strata: new Set(names), count: 0 };
    cell.count++;
    typed.set(key, cell);
  });
  return { snv: [...cells.snv.values()], indel: [...cells.indel.values()] };
}
