// The rules of release, written for clarity alone. They are the oracles of the fast versions.
import { binKind } from "../../../src/lockbox/release/suppression.ts";

/** A cell's `rows` list the rows that count it, besides the total. */
export function plainSafeTogether(rows, cells, minimum) {
  if (isSafe(rows, cells, minimum)) return rows;
  const kept = [];
  for (const row of rows) if (isSafe([...kept, row], cells, minimum)) kept.push(row);
  return kept;
}

function isSafe(shown, cells, minimum) {
  let left = cells.map(({ rows, count }) => ({ count, vector: [1, ...shown.map((row) => +rows.includes(row))] }));
  const whole = basisOf(left).length;
  for (let round = 0; round < minimum; round++) {
    left = left.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count);
    const basis = basisOf(left);
    if (basis.length < whole) return false;
    for (const cell of basis) cell.count--;
  }
  return true;
}

/** The first cells that are independent, by Bareiss's elimination in whole numbers, which never rounds. */
function basisOf(cells) {
  const pivots = [];
  return cells.filter(({ vector }) => {
    let [rest, divisor] = [vector.map(BigInt), 1n];
    for (const { at, pivot } of pivots) {
      const factor = rest[at];
      rest = rest.map((value, index) => (value * pivot[at] - pivot[index] * factor) / divisor);
      divisor = pivot[at];
    }
    const at = rest.findIndex((value) => value !== 0n);
    return at >= 0 && pivots.push({ at, pivot: rest });
  });
}

/** The same cells as the fast versions hold them. */
export function packed(cells, size) {
  return cells.map(({ rows, count }) => {
    const bytes = Buffer.alloc((size >> 3) + 1);
    for (const row of [0, ...rows]) bytes[row >> 3] |= 1 << (row & 7);
    return { bits: bytes.toString("latin1"), count };
  });
}

const sites = ({ tp, fn }) => tp + fn;
const isTotal = ({ stratum }) => stratum === "all";

export function plainSums(rows, disjoint) {
  const strata = rows.filter((row) => !isTotal(row));
  return rows.flatMap((whole) => {
    const mayHold = ({ stratum }) =>
      isTotal(whole) || !(binKind(whole.stratum) || binKind(stratum) || disjoint(stratum, whole.stratum));
    const inside = strata.filter((row) => row !== whole && sites(row) <= sites(whole) && mayHold(row));
    const groups = inside.flatMap((first) => [[first], apartFrom(first, inside, disjoint)]);
    const regions = isTotal(whole) ? [strata.filter(({ stratum }) => !binKind(stratum))] : [];
    return [...groups, ...regions].map((parts) => ({ whole, parts }));
  });
}

function apartFrom(first, rows, disjoint) {
  const taken = [first];
  for (const row of rows) if (taken.every((it) => it !== row && disjoint(it.stratum, row.stratum))) taken.push(row);
  return taken;
}
