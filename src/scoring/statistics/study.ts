import { ok } from "node:assert";
import type { Agreement } from "../rows.ts";
import type { SampleScores, StudyScores } from "../scores.ts";
import { pooledRows } from "./pool.ts";

/** The scores of each sample in one document, followed by their sums. */
export function studyScores(parts: readonly SampleScores[], agreement: Agreement[]): StudyScores {
  const [first] = parts;
  ok(first, "A study has no sample.");
  const rows = parts.flatMap(({ sample, rows }) => rows.map((row) => ({ sample, ...row })));
  const curves = parts.flatMap(({ sample, curves = [] }) => curves.map((curve) => ({ sample, ...curve })));
  return {
    schema: "benchlock.scores.v2",
    evaluator: first.evaluator,
    genotypes_compared: first.genotypes_compared,
    samples: parts.map(({ sample, group, basis, must_detect, truth, left_out, callsets }) => {
      ok(sample, "A study's sample has no id.");
      return { sample, group, basis, must_detect, truth, left_out, callsets };
    }),
    rows: [...rows, ...pooledRows(rows)],
    curves: first.curves && curves,
    agreement,
  };
}
