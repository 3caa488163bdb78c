type Column = Int32Array | Uint32Array | Uint16Array | Uint8Array | Float32Array;

/** The column itself, or a larger copy of it where it has no room for `length` values. */
export function withRoom<Kind extends Column>(column: Kind, length: number): Kind {
  if (length <= column.length) return column;
  const larger = new (column.constructor as new (room: number) => Kind)(Math.max(length, column.length * 2));
  larger.set(column);
  return larger;
}
