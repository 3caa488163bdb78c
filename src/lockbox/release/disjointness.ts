import type { Intervals, Regions } from "../../formats/regions.ts";
import { binsApart, type Disjoint } from "./suppression.ts";

/** Two strata share no variant when they are bins of one kind, or stratifications that share no base. */
export function disjointness(strata: ReadonlyMap<string, Regions>): Disjoint {
  const sets = [...strata.values()];
  const met = sets.map(() => new Int32Array(Math.ceil(sets.length / 32)));
  for (const contig of new Set(sets.flatMap((regions) => [...regions.keys()])))
    markMeetings(
      sets.map((regions) => regions.get(contig)),
      met,
    );
  const indexes = new Map([...strata.keys()].map((name, index) => [name, index]));
  const hasMet = (a: number, b: number) => (met[a]![b >> 5]! >> (b & 31)) & 1;
  return (first, second) => {
    const [a, b] = [indexes.get(first), indexes.get(second)];
    return (
      binsApart(first, second) || (a !== undefined && b !== undefined && a !== b && !hasMet(a, b) && !hasMet(b, a))
    );
  };
}

/** One walk along a contig. Where an interval starts, its set gets a bit for each set that is open there. */
function markMeetings(sets: readonly (Intervals | undefined)[], met: readonly Int32Array[]): void {
  // An edge is one number, which sorts by position, then with ends before starts, and which tells its set.
  const edges = new Float64Array(sets.reduce((sum, intervals) => sum + (intervals?.length ?? 0), 0));
  let length = 0;
  for (const [set, intervals = []] of sets.entries())
    for (let at = 0; at < intervals.length; at++)
      edges[length++] = (2 * intervals[at]! + 1 - (at & 1)) * sets.length + set;
  const open = new Int32Array(Math.ceil(sets.length / 32));
  for (const edge of edges.sort()) {
    const set = edge - Math.floor(edge / sets.length) * sets.length;
    open[set >> 5]! ^= 1 << (set & 31);
    if ((open[set >> 5]! >> (set & 31)) & 1)
      for (let word = 0; word < open.length; word++) met[set]![word]! |= open[word]!;
  }
}
