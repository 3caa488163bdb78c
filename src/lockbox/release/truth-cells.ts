import { type Regions, stretchAt } from "../../formats/regions.ts";
import type { MatcherName } from "../../scoring/options.ts";
import { type OutcomeTable, placeOfLine, readOutcomes } from "../../scoring/outcomes/read-table.ts";
import type { RecordType } from "../../scoring/rows.ts";
import { entryOf } from "./basis.ts";
import { type Cell, safeTogether, TOTAL } from "./overlaps.ts";

type TruthCells = Record<RecordType, Cell[]>;

/** The stratifications' rows follow the total's. */
const rowOf = (stratum: number) => TOTAL + 1 + stratum;

/** Groups the truth variants of an evaluation by their type, and by the stratifications that they lie in. */
export async function truthCells(
  table: OutcomeTable,
  strata: readonly Regions[],
  matcher: MatcherName,
): Promise<TruthCells> {
  const cells = { snv: new Map<string, Cell>(), indel: new Map<string, Cell>(), sv: new Map<string, Cell>() };
  const locator = new Locator(strata);
  const truth = (block: Buffer, from: number, to: number) => {
    const place = placeOfLine(block.toString("utf8", from, to), matcher);
    const bits = locator.rowsCounting(place);
    const cell = cells[place.type].get(bits);
    if (cell) cell.count++;
    else cells[place.type].set(bits, { bits, count: 1 });
  };
  await readOutcomes(table, { truth });
  return { snv: [...cells.snv.values()], indel: [...cells.indel.values()], sv: [...cells.sv.values()] };
}

/** Each type and stratification that would, with the larger ones, give a few variants away. */
export function revealingRows(names: readonly string[], cells: TruthCells, minimum: number): string[] {
  return Object.entries(cells).flatMap(([type, typed]) => {
    const sites = new Float64Array(rowOf(names.length));
    for (const cell of typed)
      for (let row = 0; row < sites.length; row++) sites[row]! += cell.count * entryOf(cell, row);
    const largestFirst = names.map((_, stratum) => rowOf(stratum)).sort((a, b) => sites[b]! - sites[a]!);
    const safe = new Set(safeTogether(largestFirst, typed, minimum));
    return names.filter((_, stratum) => !safe.has(rowOf(stratum))).map((name) => `${type} ${name}`);
  });
}

/** Searches a stratification again only when a variant leaves the interval or gap that held the one before it. */
class Locator {
  readonly #strata: readonly Regions[];
  readonly #bits: Buffer;
  /** For each stratification, the start and end of a stretch in which its bit stays as it is. */
  readonly #stretches: Float64Array;
  #contig?: string;

  constructor(strata: readonly Regions[]) {
    this.#strata = strata;
    this.#bits = Buffer.alloc(Math.ceil(rowOf(strata.length) / 8));
    this.#stretches = new Float64Array(2 * strata.length);
    this.#set(TOTAL, true);
  }

  rowsCounting({ contig, from, to, liesIn }: ReturnType<typeof placeOfLine>): string {
    const stretches = this.#stretches;
    if (contig !== this.#contig) stretches.fill(0);
    this.#contig = contig;
    for (let stratum = 0; stratum < this.#strata.length; stratum++) {
      if (stretches[2 * stratum]! <= from && to <= stretches[2 * stratum + 1]!) continue;
      const regions = this.#strata[stratum]!;
      const [start, end] = stretchAt(regions.get(contig), from);
      this.#set(rowOf(stratum), liesIn(regions));
      stretches[2 * stratum] = start;
      // A variant that crosses an edge says nothing of either side.
      stretches[2 * stratum + 1] = to <= end ? end : start;
    }
    return this.#bits.toString("latin1");
  }

  #set(row: number, counts: boolean): void {
    this.#bits[row >> 3] = (this.#bits[row >> 3]! & ~(1 << (row & 7))) | (+counts << (row & 7));
  }
}
