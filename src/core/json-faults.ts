import { MAX_JSON_DEPTH } from "./limits.ts";

export const isExact = (value: number): boolean => Math.abs(value) <= Number.MAX_SAFE_INTEGER;
export const isText = (value: string): boolean => value.isWellFormed() && !value.includes("\0");

/** Undefined unless the text is JSON, and has none of the faults that `parseJson` reports. */
export function faultlessValue(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  // The value lacks a string of the text exactly when a field is there twice.
  const quotes = text.replace(/\\.|[^"\\]+/g, "").length;
  return 2 * countStrings(value, 0) === quotes ? value : undefined;
}

/** Fields' names count too. NaN for a value with any fault. */
function countStrings(value: unknown, depth: number): number {
  if (depth > MAX_JSON_DEPTH) return NaN;
  if (typeof value === "string") return isText(value) ? 1 : NaN;
  if (typeof value === "number") return isExact(value) ? 0 : NaN;
  if (typeof value !== "object" || value === null) return 0;
  if (Object.hasOwn(value, "__proto__")) return NaN;
  const parts = Array.isArray(value) ? value : [...Object.keys(value), ...Object.values(value)];
  return parts.reduce<number>((sum, part) => sum + countStrings(part, depth + 1), 0);
}
