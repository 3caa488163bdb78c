import { MiB } from "../core/limits.ts";
import { fail } from "../core/problems.ts";
import { formatBytes } from "../core/text.ts";
import { problem } from "./codes.ts";

export const TAB = 0x09;
export const LF = 0x0a;
export const CR = 0x0d;
export const SPACE = 0x20;

/** A VCF record of 100,000 samples is about 5 MiB. */
export const MAX_LINE_BYTES = 16 * MiB;

export function refuseLongLine(): never {
  const hint = "Check that this is the right file.";
  return fail(problem("line_too_long", `A line is longer than ${formatBytes(MAX_LINE_BYTES)}.`, { hint }));
}

/** Such a file is one long line, whose later records would pass for extra columns of its first. */
export function refuseBareReturn(line: Buffer): void {
  const at = line.indexOf(CR);
  if (at < 0 || line.subarray(at).every((byte) => byte === CR || byte === LF)) return;
  const hint = "Convert it: tr '\\r' '\\n' < OLD > NEW";
  fail(problem("line_endings", "Lines end with a carriage return alone.", { hint }));
}
