import { basename } from "node:path";
import type { InputFile } from "../comparison/plan/files.ts";

/** An evaluation's whole evidence, as a sealed archive. */
export const SEALED_EVALUATION = "evaluation.tar.age";

/** Where a frozen part keeps a caller's output or log. */
export function sealedOutput(path: string): string {
  return `sealed/${path}.age`;
}

/** An input or a sidecar, in a folder for its input and under its own name, which tools go by. */
export function inputPath({ kind, input, source, at }: InputFile): string {
  // The BEDs of one table may share a file name.
  const folder = kind === "stratum" ? `strata/${String(at.at(-1))}` : `inputs/${input}`;
  return `${folder}/${basename(source.path)}`;
}

/** Where a frozen part keeps a precomputed callset. */
export function sealedInput(file: InputFile): string {
  return `${inputPath(file)}.age`;
}
