/** Writes a whole number below 2³² in decimal, without making a string. Returns where it ends. */
export function writeDigits(out: Buffer, start: number, value: number): number {
  let end = start + 1;
  for (let power = 10; power <= value; power *= 10) end++;
  for (let at = end - 1, rest = value; at >= start; at--, rest = (rest / 10) >>> 0) out[at] = 0x30 + (rest % 10);
  return end;
}
