type Column = Int32Array | Uint32Array | Uint16Array | Uint8Array | Float32Array;

const constructorOf = <Kind extends Column>(column: Kind) =>
  column.constructor as new (
    room: number | ArrayBufferLike,
  ) => Kind;

/** The column itself, or a larger copy of it where it has no room for `length` values. */
export function withRoom<Kind extends Column>(column: Kind, length: number): Kind {
  if (length <= column.length) return column;
  const larger = new (constructorOf(column))(Math.max(length, column.length * 2));
  larger.set(column);
  return larger;
}

/** A copy of the first values that passes between threads without being copied again. */
export function shared<Kind extends Column>(column: Kind, length: number): Kind {
  const copy = new (constructorOf(column))(new SharedArrayBuffer(length * column.BYTES_PER_ELEMENT));
  copy.set(column.subarray(0, length));
  return copy;
}
