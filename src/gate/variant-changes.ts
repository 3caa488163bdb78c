import * as z from "zod";
import { countSchema } from "../core/schemas.ts";
import { eachTruthVariant, type OutcomeTable } from "../scoring/outcomes/read-table.ts";

/** Enough to see a pattern. The outcome tables have them all. */
const NAMED = 200;

const alleleListSchema = z.object({
  count: countSchema,
  alleles: z.array(z.string()).describe("The first few, and none unless they may be shown."),
});

/** A list is absent when the tables that it comes from are. */
export const changesSchema = z.object({
  sample: z.string().optional(),
  callset: z.string(),
  lost: alleleListSchema.optional().describe("Truth variants that the baseline found and this run missed."),
  gained: alleleListSchema.optional(),
  missed: alleleListSchema.optional(),
  not_detected: alleleListSchema.optional().describe("Missed variants of the must-detect list."),
});

export type AlleleList = z.output<typeof alleleListSchema>;
export type Changes = z.output<typeof changesSchema>;

/** The same truth and regions give the same truth lines in the same order, so a baseline takes one flag a variant. */
export async function readChanges(
  table: OutcomeTable,
  baseline: OutcomeTable | undefined,
  named: boolean,
): Promise<Pick<Changes, "lost" | "gained" | "missed">> {
  const foundBefore: boolean[] = [];
  if (baseline) await eachTruthVariant(baseline, (found) => foundBefore.push(found));
  const list = (): AlleleList => ({ count: 0, alleles: [] });
  const [lost, gained, missed] = [list(), list(), list()];
  let index = 0;
  await eachTruthVariant(table, (found, block, start, end) => {
    const add = (to: AlleleList) =>
      to.count++ < NAMED && named && to.alleles.push(spell(block.toString("utf8", start, end)));
    if (!found) add(missed);
    if (foundBefore[index++] === !found) add(found ? gained : lost);
  });
  return baseline && index === foundBefore.length ? { lost, gained, missed } : { missed };
}

function spell(line: string): string {
  const [contig, position, ...alleles] = line.split("\t", 4);
  const [ref, alt] = alleles.map((it) => (it.length > 24 ? `${it.slice(0, 12)}…(${it.length} bases)` : it));
  return `${contig}:${position} ${ref}>${alt}`;
}
