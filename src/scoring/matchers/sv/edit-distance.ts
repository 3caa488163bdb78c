const WORD = 32;
/** For each letter, the rows of the current stripe that have it. */
const ROWS_WITH = new Int32Array(256);
/** How much each cell of a row exceeds the cell on its left: -1, 0 or 1. */
let steps = new Int8Array(0);

/**
 * The edit distance of two sequences, or Infinity when it is above `limit`. This is Myers' bit-parallel method, 32 rows
 * at a time, over only the diagonals that a path within the limit can touch.
 */
export function editDistance(a: Uint8Array, b: Uint8Array, limit: number): number {
  if (a.length > b.length) return editDistance(b, a, limit);
  const gap = b.length - a.length;
  if (gap > limit) return Infinity;
  // What both start or end with changes nothing.
  let start = 0;
  let end = a.length;
  while (start < end && a[start] === b[start]) start++;
  while (start < end && a[end - 1] === b[end - 1 + gap]) end--;
  return start === end ? gap : bandedDistance(a.subarray(start, end), b.subarray(start, end + gap), limit);
}

function bandedDistance(rows: Uint8Array, columns: Uint8Array, limit: number): number {
  const gap = columns.length - rows.length;
  if (steps.length < columns.length) steps = new Int8Array(2 * columns.length);
  steps.fill(1, 0, columns.length);
  const slack = (limit - gap) >> 1;
  let distance = gap;
  // `corner` is the cell at row `top` and column `left`.
  for (let top = 0, left = 0, corner = 0; top < rows.length; top += WORD) {
    const bottom = Math.min(rows.length, top + WORD);
    for (; left < top - slack; left++) corner += steps[left]!;
    crossStripe(rows, top, bottom, columns, left, Math.min(columns.length, bottom + gap + slack));
    corner += bottom - top;
    // Cells never fall along a diagonal, so each on the one that leads to the last cell is a lower bound.
    distance = corner;
    for (let column = left; column < bottom + gap; column++) distance += steps[column]!;
    if (distance > limit) return Infinity;
  }
  return distance;
}

/** Turns the steps above a stripe of rows into those at its bottom. */
function crossStripe(rows: Uint8Array, top: number, bottom: number, columns: Uint8Array, left: number, right: number) {
  for (let row = top; row < bottom; row++) ROWS_WITH[rows[row]!]! |= 1 << (row - top);
  const across = steps;
  const last = bottom - top - 1;
  for (let column = left, rises = -1, falls = 0; column < right; column++) {
    const step = across[column]!;
    const fallIn = step >>> 31;
    const same = ROWS_WITH[columns[column]!]!;
    const vertical = same | falls;
    const horizontal = ((((same | fallIn) & rises) + rises) ^ rises) | same | fallIn;
    const rightRises = falls | ~(horizontal | rises);
    const rightFalls = rises & horizontal;
    across[column] = ((rightRises >>> last) & 1) - ((rightFalls >>> last) & 1);
    const shiftedRises = (rightRises << 1) | (-step >>> 31);
    rises = (rightFalls << 1) | fallIn | ~(vertical | shiftedRises);
    falls = shiftedRises & vertical;
  }
  for (let row = top; row < bottom; row++) ROWS_WITH[rows[row]!] = 0;
}
