import { readBounded } from "../core/files.ts";
import { KiB } from "../core/limits.ts";
import type { Place, Problem } from "../core/problems.ts";
import { problem } from "./codes.ts";

const POINTER = /^version https:\/\/git-lfs\.\S+\r?\noid sha256:/;

/** A checkout without Git LFS leaves a few lines of text in each file's place. */
export function lfsProblems(name: string, path: string, size: number, place: Place): Problem[] {
  if (size >= KiB || !POINTER.test(readBounded(path, KiB).toString())) return [];
  const details = { ...place, hint: "Run `git lfs pull`, or check out with `lfs: true`." };
  return [problem("lfs_pointer", `${name} is a Git LFS pointer, so it does not have the data's hash.`, details)];
}
