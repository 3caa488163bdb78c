import { join } from "node:path";
import type { Plan } from "../comparison/plan/schema.ts";
import { inSample, outcomesPath } from "../comparison/run/layout.ts";
import { some } from "../core/text.ts";
import type { OutcomeTable } from "../scoring/outcomes/read-table.ts";
import { type CallsetKey, findRow } from "../scoring/rows.ts";
import { basisDifferences, hasOtherColumn, samplesIn } from "./basis.ts";
import { differingKeys } from "./review/comparator-changes.ts";
import type { ScoredRun } from "./scored-run.ts";
import type { NotCompared } from "./variant-changes.ts";

export const NO_BASELINE: NotCompared = { code: "no_baseline", message: "no baseline run was given" };

export function scoresOnly(label: string): NotCompared {
  return { code: "scores_only", message: `${label} has scores and no variants; an earlier run's evidence has both` };
}

/** Undefined when the evidence has no such table, or is a copy without it. */
export function tableAt({ evidence }: ScoredRun, path: string): OutcomeTable | undefined {
  const listed = evidence.manifest.files.find((it) => it.path === path && (evidence.whole || it.disclosure === "open"));
  return listed && { path: join(evidence.root, path), sha256: listed.sha256 };
}

/** Why one callset's variants cannot be held against an earlier run's, if they cannot. */
export function obstacleTo(
  { sample, callset }: CallsetKey,
  run: ScoredRun,
  earlier: ScoredRun,
): NotCompared | undefined {
  const [before, now] = [samplesIn(earlier.scores, sample), samplesIn(run.scores, sample)];
  if (before.length === 0) return { code: "other_basis", message: "the baseline run has other samples" };
  const parts = [
    ...basisDifferences(before, now).map((part) =>
      part === "method" ? describeMethods(earlier.plan.value, run.plan.value) : part,
    ),
    ...(hasOtherColumn(before, now, callset) ? ["sample column"] : []),
  ];
  if (parts.length > 0) return { code: "other_basis", message: `the two runs differ in their ${parts.join(" and ")}` };
  const callsets = before.flatMap((it) => it.callsets.map(({ callset }) => callset));
  if (!callsets.includes(callset))
    return { code: "callset_absent", message: `the baseline run has no callset of that name, only ${some(callsets)}` };
  const truthSize = ({ scores }: ScoredRun) => {
    const total = findRow(scores.rows, { sample, callset, type: "all", stratum: "all" });
    return total && total.tp + total.fn;
  };
  // Two versions of benchlock can read one truth file differently.
  if (truthSize(earlier) !== truthSize(run))
    return { code: "other_basis", message: "the two runs count different numbers of truth variants" };
  const path = inSample(sample, outcomesPath(callset));
  return lackOfTable("this run", run, path) ?? lackOfTable("the baseline run", earlier, path);
}

function describeMethods(before: Plan, now: Plan): string {
  const options = differingKeys<unknown>(before.evaluation, now.evaluation);
  return `method (${options.join(", ") || "a file that the evaluation reads"})`;
}

function lackOfTable(whose: string, run: ScoredRun, path: string): NotCompared | undefined {
  const { files, kind } = run.evidence.manifest;
  if (tableAt(run, path)) return undefined;
  if (files.some((it) => it.path === path))
    return { code: "withheld", message: `the evidence of ${whose} is a partial copy, whose variants were withheld` };
  return kind === "lockbox"
    ? { code: "withheld", message: `${whose} was scored in a lockbox, which releases no variant` }
    : { code: "no_outcomes", message: `the evaluator of ${whose} gives counts and no variants` };
}
