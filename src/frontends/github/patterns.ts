import { existsSync } from "node:fs";
import { relative } from "node:path";
import { fail, gather } from "../../core/problems.ts";
import { compareText, quote } from "../../core/text.ts";
import { problem } from "./codes.ts";

/** Does for an input's lines what a shell does for the CLI's arguments. A pattern that matches nothing is an error. */
export async function expandPatterns(lines: readonly string[]): Promise<string[]> {
  return [...new Set((await gather(lines.map(expand))).flat())];
}

async function expand(line: string): Promise<string[]> {
  if (!/[*?[]/.test(line) || existsSync(line)) return [line];
  const { create } = await import("@actions/glob");
  const paths = await (await create(line, { implicitDescendants: false, followSymbolicLinks: false })).glob();
  if (paths.length === 0)
    fail(problem("pattern_unmatched", `No file matches ${quote(line)}.`, { hint: "Is the repository checked out?" }));
  return paths.map((path) => relative(".", path)).sort(compareText);
}
