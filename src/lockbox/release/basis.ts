/** A 0 or a 1 for each row. */
export interface Vector {
  /** Eight rows to a character, the first in the lowest bit. Text is the one kind of bit set that can key a map. */
  bits: string;
}

export const entryOf = ({ bits }: Vector, row: number): number => (bits.charCodeAt(row >> 3) >> (row & 7)) & 1;

/** A weighted sum of rows. */
interface Combination {
  /** The one row that it began as. */
  row: number;
  weights: Float64Array;
  /** The rows whose weight is not zero. */
  terms: number[];
  /** Of the vector at hand. */
  value: number;
}

const ROUNDING = 1e-7;
/** What a subtraction leaves of a weight that should be zero. */
const RESIDUE = 1e-13;

/** The first vectors that are independent in these rows, and as many of the rows that are independent too. */
export function basisAmong<Item extends Vector>(
  items: Iterable<Item>,
  rows: readonly number[],
): { vectors: Item[]; rows: number[] } {
  const basis = { vectors: [] as Item[], rows: [] as number[] };
  const size = Math.max(0, ...rows) + 1;
  // The combinations that count nothing taken so far. Few are soon left, so passing over an item is quick.
  let blind = rows.map((row): Combination => {
    return { row, weights: new Float64Array(size).fill(1, row, row + 1), terms: [row], value: 0 };
  });
  for (const item of items) {
    if (blind.length === 0) break;
    const pivot = largestOn(item, blind);
    if (Math.abs(pivot.value) < ROUNDING) continue;
    blind = blind.filter((it) => it !== pivot);
    basis.vectors.push(item);
    basis.rows.push(pivot.row);
    for (const it of blind) if (it.value !== 0) cancel(it, pivot, basis.rows);
  }
  return basis;
}

/** Sets each combination's value. */
function largestOn(item: Vector, combinations: readonly Combination[]): Combination {
  let largest = combinations[0]!;
  for (const it of combinations) {
    let value = 0;
    for (const row of it.terms) value += it.weights[row]! * entryOf(item, row);
    it.value = value;
    if (Math.abs(value) > Math.abs(largest.value)) largest = it;
  }
  return largest;
}

/** Subtracts as much of the pivot as makes the value zero. Only the rows of pivots ever join a combination. */
function cancel(it: Combination, pivot: Combination, pivotRows: readonly number[]): void {
  const factor = it.value / pivot.value;
  it.terms = [it.row];
  for (const row of pivotRows) {
    const weight = it.weights[row]! - factor * pivot.weights[row]!;
    const isTerm = Math.abs(weight) > RESIDUE;
    it.weights[row] = isTerm ? weight : 0;
    if (isTerm) it.terms.push(row);
  }
}
