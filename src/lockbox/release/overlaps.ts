import { basisAmong, type Vector } from "./basis.ts";

/** Truth variants of one type that the same rows count. */
export interface Cell extends Vector {
  count: number;
}

/** The row that counts every variant. */
export const TOTAL = 0;

/**
 * The rows whose counts can be shown beside the total, so that no way of adding and subtracting them singles out fewer
 * than `minimum` variants. Earlier rows have the first claim.
 */
export function safeTogether(rows: readonly number[], cells: readonly Cell[], minimum: number): number[] {
  const sorted = cells.toSorted(byCount);
  // A row that follows from others changes nothing, and these few cells show which do as well as all the cells would.
  const spanning = basisAmong(sorted, [TOTAL, ...rows]);
  const shortlist = new Shortlist(sorted, spanning.rows);
  const isSafe = (shown: readonly number[]) => {
    const independent = basisAmong(spanning.vectors, [TOTAL, ...shown]).rows;
    for (; ; shortlist.lengthen()) {
      const { bases, used } = drawBases(shortlist.cells, independent, minimum);
      if (!shortlist.last.some((cell) => used.has(cell))) return bases === minimum;
    }
  };
  if (isSafe(rows)) return [...rows];
  const kept: number[] = [];
  for (const row of rows) if (isSafe([...kept, row])) kept.push(row);
  return kept;
}

/**
 * Each variant is a vector of the rows that count it. A combination of rows that counts any variant counts one in every
 * basis of those vectors. So with `minimum` bases that share no variant, it counts at least that many.
 */
function drawBases(sorted: readonly Cell[], independent: readonly number[], minimum: number) {
  const used = new Set<Cell>();
  // What is left of the cells that gave a variant, so that the others are never copied or sorted again.
  let rests: Cell[] = [];
  let bases = 0;
  for (; bases < minimum; bases++) {
    const basis = basisAmong(fullestFirst(rests, sorted, used), independent).vectors;
    if (basis.length < independent.length) break;
    for (const cell of basis) used.add(cell);
    rests = [...basis.map(({ bits, count }) => ({ bits, count: count - 1 })), ...rests]
      .filter((cell) => cell.count > 0 && !used.has(cell))
      .sort(byCount);
  }
  return { bases, used };
}

function* fullestFirst(rests: readonly Cell[], sorted: readonly Cell[], used: ReadonlySet<Cell>): Generator<Cell> {
  let next = 0;
  for (const cell of sorted) {
    while (next < rests.length && rests[next]!.count >= cell.count) yield rests[next++]!;
    if (!used.has(cell)) yield cell;
  }
  yield* rests.slice(next);
}

/**
 * The cells of the first few bases that share no cell. Any other cell is a combination of cells of the `last` basis that
 * come before it. So while none of those is used, no search would take it, whichever rows are shown.
 */
class Shortlist {
  cells: Cell[] = [];
  last: Cell[] = [];
  readonly #sorted: readonly Cell[];
  readonly #rows: readonly number[];
  #bases = 0;

  constructor(sorted: readonly Cell[], rows: readonly number[]) {
    this.#sorted = sorted;
    this.#rows = rows;
    this.lengthen();
  }

  lengthen(): void {
    const listed = new Set(this.cells);
    for (const wanted = 2 * this.#bases + 2; this.#bases < wanted; this.#bases++) {
      this.last = basisAmong(fullestFirst([], this.#sorted, listed), this.#rows).vectors;
      for (const cell of this.last) listed.add(cell);
    }
    this.cells = this.#sorted.filter((cell) => listed.has(cell));
  }
}

const byCount = (a: Cell, b: Cell) => b.count - a.count;
