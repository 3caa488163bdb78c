import { editDistance } from "./edit-distance.ts";

/** Sequences shorter than this are also compared in the rotation of each that sorts first. */
const SHORT = 500;
const FIRST_LIMIT = 32;

type Pair = readonly [Uint8Array, Uint8Array];

/**
 * One less the edits per letter of both sequences. The same change to a tandem repeat, written `shift` bases further
 * on, has its sequence rotated by as much, so with a shift the best of those rotations counts.
 */
export function sequenceSimilarity(a: Uint8Array, b: Uint8Array, shift: number): number {
  const letters = a.length + b.length;
  return (letters - leastDistance(shift === 0 ? [[a, b]] : rotations(a, b, shift))) / letters;
}

function rotations(a: Uint8Array, b: Uint8Array, shift: number): Pair[] {
  const pairs: Pair[] = [
    [a, rotate(b, shift)],
    [rotate(a, -shift), b],
    [a, b],
    [a, rotate(b, -shift)],
    [rotate(a, shift), b],
  ];
  if (a.length < SHORT && b.length < SHORT) pairs.push([rotate(a, leastRotation(a)), rotate(b, leastRotation(b))]);
  return pairs;
}

/** Time grows with the limit, so every pair is tried under a low one before any is tried under a higher one. */
function leastDistance(pairs: readonly Pair[]): number {
  let least = Infinity;
  for (let limit = FIRST_LIMIT; least === Infinity; limit *= 4)
    for (const [a, b] of pairs) least = Math.min(least, editDistance(a, b, Math.min(limit, least - 1)));
  return least;
}

/** The sequence read as a circle from `start`, which may lie beyond either end. */
function rotate(sequence: Uint8Array, start: number): Uint8Array {
  const { length } = sequence;
  const first = ((start % length) + length) % length;
  const rotated = Buffer.allocUnsafe(length);
  rotated.set(sequence.subarray(first));
  rotated.set(sequence.subarray(0, first), length - first);
  return rotated;
}

/** Where the rotation that sorts first starts. Each mismatch of two rivals rules out every start that it passed. */
function leastRotation(sequence: Uint8Array): number {
  const { length } = sequence;
  let [one, other, agreed] = [0, 1, 0];
  while (one < length && other < length && agreed < length) {
    const order = sequence[(one + agreed) % length]! - sequence[(other + agreed) % length]!;
    agreed++;
    if (order === 0) continue;
    if (order > 0) one += agreed;
    else other += agreed;
    if (one === other) other++;
    agreed = 0;
  }
  return Math.min(one, other);
}
