import * as z from "zod";
import { countSchema } from "../core/schemas.ts";
import { type ErrorLine, errorLineParser } from "../scoring/outcomes/error-line.ts";
import { type OutcomeTable, readOutcomes } from "../scoring/outcomes/read-table.ts";

export const CHANGES = ["lost", "newly_false", "gained", "no_longer_false"] as const;
export type ChangeKind = (typeof CHANGES)[number];
/** An error of the run, or a change since its baseline. */
export type Finding = ChangeKind | "missed" | "false_calls";

export const alleleListSchema = z.object({
  count: countSchema,
  alleles: z.array(z.string()).describe("The first few, and none unless they may be shown."),
});

/** A list is absent when the tables that it comes from are. */
export const findingsSchema = z
  .object({
    lost: alleleListSchema.describe("Truth variants that the baseline found and this run missed."),
    newly_false: alleleListSchema.describe("False calls that the baseline did not make."),
    gained: alleleListSchema,
    no_longer_false: alleleListSchema,
    missed: alleleListSchema,
    false_calls: alleleListSchema,
  })
  .partial();

export const notComparedSchema = z.object({
  code: z.enum(["no_baseline", "scores_only", "other_basis", "callset_absent", "withheld", "no_outcomes"]),
  message: z.string(),
});

export const changesSchema = z.object({
  sample: z.string().optional(),
  callset: z.string(),
  ...findingsSchema.shape,
  not_detected: alleleListSchema.optional().describe("Missed variants of the must-detect list."),
  not_compared: notComparedSchema.optional().describe("Why nothing is known of what was lost or gained."),
});

export type AlleleList = z.output<typeof alleleListSchema>;
export type Findings = z.output<typeof findingsSchema>;
export type NotCompared = z.output<typeof notComparedSchema>;
export type Changes = z.output<typeof changesSchema>;

export interface Outcomes extends OutcomeTable {
  stratifications: string[];
}

/** The line is that of the run in which the variant is an error. Most are only counted, so it is parsed on demand. */
export type FindingVisitor = (finding: Finding, line: () => ErrorLine) => void;

/** Only the baseline's errors are held in memory, so a run that lost a whole genome streams through. */
export async function readFindings(run: Outcomes, baseline: Outcomes | undefined, visit: FindingVisitor) {
  const unmatched = new Map<string, TableError[]>();
  if (baseline)
    await eachError(baseline, (error) => unmatched.get(error.key)?.push(error) ?? unmatched.set(error.key, [error]));
  await eachError(run, ({ key, isMissed, line }) => {
    visit(isMissed ? "missed" : "false_calls", line);
    if (baseline && !unmatched.get(key)?.pop()) visit(isMissed ? "lost" : "newly_false", line);
  });
  for (const errors of unmatched.values())
    for (const { isMissed, line } of errors) visit(isMissed ? "gained" : "no_longer_false", line);
}

interface TableError {
  /** Its place, alleles and outcome. */
  key: string;
  isMissed: boolean;
  line(): ErrorLine;
}

function eachError(table: Outcomes, visit: (error: TableError) => void): Promise<void> {
  let parse = errorLineParser([], []);
  return readOutcomes(table, {
    columns(names) {
      parse = errorLineParser(names, table.stratifications);
    },
    error(text) {
      const key = text.split("\t", 5).join("\t");
      let line: ErrorLine | undefined;
      visit({ key, isMissed: key.endsWith("FN"), line: () => (line ??= parse(text)) });
    },
  });
}
