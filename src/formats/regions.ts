/** `start, end, start, end…`: zero-based, half-open and ascending. None is empty, and no two overlap or touch. */
export type Intervals = Uint32Array;

/** The bases that a BED covers, by contig, in the order of first mention. A contig with no base is absent. */
export type Regions = ReadonlyMap<string, Intervals>;

/** True when any base of the zero-based, half-open `start`–`end` is covered. */
export function overlaps(intervals: Intervals | undefined, start: number, end: number): boolean {
  if (!intervals || start >= end) return false;
  const at = firstEndingAfter(intervals, start);
  return at < intervals.length && intervals[at]! < end;
}

/** True when every base of it is. */
export function covers(intervals: Intervals, start: number, end: number): boolean {
  const at = firstEndingAfter(intervals, start);
  return at < intervals.length && intervals[at]! <= start && end <= intervals[at + 1]!;
}

/** The interval, or the gap between two, that holds a base. */
export function stretchAt(intervals: Intervals | undefined, position: number): [start: number, end: number] {
  if (!intervals) return [0, Infinity];
  const next = firstEndingAfter(intervals, position);
  const past = (intervals[next] ?? Infinity) <= position ? next + 1 : next;
  return [intervals[past - 1] ?? 0, intervals[past] ?? Infinity];
}

function firstEndingAfter(intervals: Intervals, position: number): number {
  let low = 0;
  let high = intervals.length >>> 1;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (intervals[2 * middle + 1]! <= position) low = middle + 1;
    else high = middle;
  }
  return 2 * low;
}

/** The bases that every set covers, in the first set's order of contigs. */
export function intersect(sets: readonly Regions[]): Regions {
  const [first = new Map(), ...others] = sets;
  return others.reduce((a, b) => byContig(a, (ours, contig) => common(ours, b.get(contig) ?? NONE)), first);
}

/** The bases of `a` that `b` does not cover. */
export function subtract(a: Regions, b: Regions): Regions {
  return byContig(a, (ours, contig) => common(ours, gaps(b.get(contig) ?? NONE)));
}

export function sameRegions(a: Regions, b: Regions): boolean {
  const bytesOf = ({ buffer, byteOffset, byteLength }: Intervals) => Buffer.from(buffer, byteOffset, byteLength);
  return a.size === b.size && [...a].every(([contig, ours]) => bytesOf(ours).equals(bytesOf(b.get(contig) ?? NONE)));
}

export function countBases(regions: Regions): number {
  let bases = 0;
  for (const intervals of regions.values())
    for (let at = 0; at < intervals.length; at += 2) bases += intervals[at + 1]! - intervals[at]!;
  return bases;
}

export function countIntervals(regions: Regions): number {
  return [...regions.values()].reduce((sum, intervals) => sum + intervals.length / 2, 0);
}

/** The highest coordinate that `Intervals` can hold. */
export const MAX_POSITION = 0xffff_ffff;

const NONE: Intervals = new Uint32Array(0);

function byContig(regions: Regions, change: (intervals: Intervals, contig: string) => Intervals): Regions {
  const changed = [...regions].map(([contig, intervals]) => [contig, change(intervals, contig)] as const);
  return new Map(changed.filter(([, intervals]) => intervals.length > 0));
}

function gaps(intervals: Intervals): Intervals {
  const edges = new Uint32Array(intervals.length + 2);
  edges.set(intervals, 1);
  edges[edges.length - 1] = MAX_POSITION;
  return edges;
}

function common(a: Intervals, b: Intervals): Intervals {
  const shared = new Uint32Array(a.length + b.length);
  let length = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const aEnd = a[i + 1]!;
    const bEnd = b[j + 1]!;
    const start = Math.max(a[i]!, b[j]!);
    const end = Math.min(aEnd, bEnd);
    // No branch, since these cannot be predicted. An empty overlap is written, and then written over.
    shared[length] = start;
    shared[length + 1] = end;
    length += 2 * +(start < end);
    i += 2 * +(aEnd < bEnd);
    j += 2 * +(aEnd >= bEnd);
  }
  return shared.subarray(0, length);
}
