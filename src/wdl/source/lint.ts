import { resolve } from "node:path";
import { Minimatch } from "minimatch";
import type { Problem } from "../../core/problems.ts";
import { some } from "../../core/text.ts";
import type { Lint } from "./check.ts";
import type { Suppression } from "./lint-rules.ts";

/** `paths` are absolute, and are held against the file that has the finding, whichever imports it. */
export function suppressedBy(suppressions: readonly Suppression[]): (lint: Lint) => boolean {
  const options = { dot: true, nonegate: true, nocomment: true };
  const tests = suppressions.map(({ rule, paths }) => ({
    rule,
    patterns: paths?.flatMap((it) => [it, `${it}/**`]).map((it) => new Minimatch(it, options)),
  }));
  return ({ rule, file = "" }) =>
    tests.some((it) => it.rule === rule && (it.patterns?.some((pattern) => pattern.match(resolve(file))) ?? true));
}

/** Lint with the same words becomes one, at its first place. Each error keeps its own. */
export function groupRepeats(problems: readonly Problem[]): Problem[] {
  const groups = new Map<string | Problem, { first: Problem; others: string[] }>();
  for (const it of problems) {
    const key = it.code === "wdl_lint" ? it.message : it;
    const group = groups.get(key);
    if (group) group.others.push([it.file, it.line].filter(Boolean).join(":"));
    else groups.set(key, { first: it, others: [] });
  }
  return [...groups.values()].map(({ first, others }) =>
    others.length > 0 ? { ...first, message: `${first.message}\nAlso at ${some(others, 3)}.` } : first,
  );
}
