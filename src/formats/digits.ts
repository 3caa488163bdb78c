const ZERO = 0x30;
const SIGNIFICANT_DIGITS = 6;
/** Enough for the smallest 32-bit float. */
const POWERS = Array.from({ length: 52 }, (_, exponent) => Number(`1e${exponent}`));

/** Writes a whole number below 2³² in decimal, without making a string. Returns where it ends. */
export function writeDigits(out: Buffer, start: number, value: number): number {
  let end = start + 1;
  for (let power = 10; power <= value; power *= 10) end++;
  for (let at = end - 1, rest = value; at >= start; at--, rest = (rest / 10) >>> 0) out[at] = ZERO + (rest % 10);
  return end;
}

/** Writes a 32-bit float with six significant digits, as htslib does in VCF. Returns where it ends. */
export function writeFloat(out: Buffer, start: number, value: number): number {
  if (value < 0 || Object.is(value, -0)) return writeFloat(out, writeWord(out, start, "-"), -value);
  if (!Number.isFinite(value)) return writeWord(out, start, value > 0 ? "inf" : "nan");
  if (value < 1e6 && Number.isInteger(value)) return writeDigits(out, start, value);
  let exponent = Math.floor(Math.log10(value));
  const places = SIGNIFICANT_DIGITS - 1 - exponent;
  let digits = Math.round(places < 0 ? value / POWERS[-places]! : value * POWERS[places]!);
  if (digits === POWERS[SIGNIFICANT_DIGITS]) {
    digits /= 10;
    exponent++;
  }
  if (exponent >= -4 && exponent < SIGNIFICANT_DIGITS)
    return writeDecimal(out, start, digits, SIGNIFICANT_DIGITS - 1 - exponent);
  let at = writeWord(out, writeDecimal(out, start, digits, SIGNIFICANT_DIGITS - 1), exponent < 0 ? "e-" : "e+");
  if (Math.abs(exponent) < 10) out[at++] = ZERO;
  return writeDigits(out, at, Math.abs(exponent));
}

/** Writes `digits` with the last `places` of them after the point, and no zeros at the end. */
function writeDecimal(out: Buffer, start: number, digits: number, places: number): number {
  const unit = POWERS[places]! | 0;
  const point = writeDigits(out, start, (digits / unit) | 0);
  const fraction = digits % unit;
  if (fraction === 0) return point;
  // A leading 1 keeps the fraction's leading zeros, and the point then takes its place.
  let end = writeDigits(out, point, unit + fraction);
  writeWord(out, point, ".");
  while (out[end - 1] === ZERO) end--;
  return end;
}

function writeWord(out: Buffer, start: number, word: string): number {
  for (let index = 0; index < word.length; index++) out[start + index] = word.charCodeAt(index);
  return start + word.length;
}
