/** Truth variants of one type that lie in exactly the same stratifications. */
export interface Cell {
  strata: ReadonlySet<string>;
  count: number;
}

const ROUNDING = 1e-7;

/**
 * The stratifications whose counts can be shown beside the total, so that no way of adding and subtracting them singles
 * out fewer than `minimum` variants. Earlier names have the first claim.
 */
export function safeTogether(names: readonly string[], cells: readonly Cell[], minimum: number): string[] {
  if (isSafe(names, cells, minimum)) return [...names];
  const kept: string[] = [];
  for (const name of names) if (isSafe([...kept, name], cells, minimum)) kept.push(name);
  return kept;
}

/**
 * Each variant is a vector of the rows that count it. A combination of rows that counts any variant counts one in every
 * basis of those vectors. So with `minimum` bases that share no variant, it counts at least that many.
 */
function isSafe(names: readonly string[], cells: readonly Cell[], minimum: number): boolean {
  // Row 0 is the total.
  const rowOf = new Map(names.map((name, index) => [name, index + 1]));
  let left = cells.map(({ strata, count }) => {
    const rows = [0];
    for (const name of strata) if (rowOf.has(name)) rows.push(rowOf.get(name) as number);
    return { count, rows };
  });
  let rank = 0;
  for (let round = 0; round < minimum; round++) {
    left = left.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count);
    const basis = basisAmong(left, names.length + 1);
    if (basis.length < rank) return false;
    rank = basis.length;
    for (const cell of basis) cell.count--;
  }
  return true;
}

/** The first items whose vectors are independent. A vector of `size` entries is 1 at the item's `rows`, and else 0. */
function basisAmong<Item extends { rows: number[] }>(items: readonly Item[], size: number): Item[] {
  const basis: Item[] = [];
  // The combinations of rows that count nothing taken so far. Few are soon left, so passing over an item is quick.
  let blind = Array.from({ length: size }, (_, row) => new Float64Array(size).fill(1, row, row + 1));
  for (const item of items) {
    const counted = (weights: Float64Array) => item.rows.reduce((sum, row) => sum + (weights[row] as number), 0);
    if (blind.every((weights) => Math.abs(counted(weights)) < ROUNDING)) continue;
    const pivot = blind.reduce((a, b) => (Math.abs(counted(b)) > Math.abs(counted(a)) ? b : a));
    blind = blind.filter((weights) => weights !== pivot);
    for (const weights of blind) {
      const factor = counted(weights) / counted(pivot);
      for (let row = 0; row < size; row++) weights[row] = (weights[row] as number) - factor * (pivot[row] as number);
    }
    basis.push(item);
  }
  return basis;
}
