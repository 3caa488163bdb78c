const DIGIT_BITS = 11;
const DIGITS = 1 << DIGIT_BITS;

/** The indexes of the first `count` positions, in rising order of position. Stable, and linear in `count`. */
export function orderByPosition(positions: Int32Array, count: number): Int32Array {
  const order = new Int32Array(count);
  // Left-aligning a sorted file moves a few alleles a little way, which insertion mends at almost no cost.
  let moves = 4 * count;
  for (let index = 0; index < count; index++) {
    let at = index;
    for (; at > 0 && positions[order[at - 1]!]! > positions[index]!; at--) order[at] = order[at - 1]!;
    order[at] = index;
    moves -= index - at;
    if (moves < 0) return radixOrder(positions, order);
  }
  return order;
}

function radixOrder(positions: Int32Array, room: Int32Array): Int32Array {
  let from = room.map((_, index) => index);
  let to = room;
  for (let shift = 0; shift < 31; shift += DIGIT_BITS) {
    const starts = new Int32Array(DIGITS + 1);
    for (let at = 0; at < from.length; at++) starts[((positions[at]! >>> shift) & (DIGITS - 1)) + 1]!++;
    for (let digit = 1; digit < DIGITS; digit++) starts[digit]! += starts[digit - 1]!;
    for (let at = 0; at < from.length; at++)
      to[starts[(positions[from[at]!]! >>> shift) & (DIGITS - 1)]!++] = from[at]!;
    [from, to] = [to as typeof from, from];
  }
  return from;
}
