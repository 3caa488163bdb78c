import * as z from "zod";
import type { Sha256 } from "../core/digest.ts";
import { fail, failIfAny } from "../core/problems.ts";
import { countSchema } from "../core/schemas.ts";
import { problem as evidenceProblem } from "../evidence/codes.ts";
import { LF, readLines } from "../formats/lines.ts";

/** Enough to see a pattern. The outcome tables have them all. */
const NAMED = 200;

const alleleListSchema = z.object({
  count: countSchema,
  alleles: z.array(z.string()).describe("The first few, and none unless they may be shown."),
});

/** A list is absent when the tables that it comes from are. */
export const changesSchema = z.object({
  callset: z.string(),
  lost: alleleListSchema.optional().describe("Truth variants that the baseline found and this run missed."),
  gained: alleleListSchema.optional(),
  missed: alleleListSchema.optional(),
  not_detected: alleleListSchema.optional().describe("Missed variants of the must-detect list."),
});

export type AlleleList = z.output<typeof alleleListSchema>;
export type Changes = z.output<typeof changesSchema>;

/** A table of outcomes, and the hash that its evidence lists. */
export interface OutcomeTable {
  path: string;
  sha256: Sha256;
}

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
  const [contig, position, ...alleles] = line.split("\t");
  const [ref, alt] = alleles.map((it) => (it.length > 24 ? `${it.slice(0, 12)}…(${it.length} bases)` : it));
  return `${contig}:${position} ${ref}>${alt}`;
}

export async function eachTruthVariant(
  { path, sha256 }: OutcomeTable,
  visit: (found: boolean, block: Buffer, start: number, end: number) => void,
): Promise<void> {
  const [T, N] = Buffer.from("TN");
  const { hashed, problems } = await readLines(path, { noFollow: true }, (block) => {
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      end = block.indexOf(LF, start);
      if (block[end - 2] === T || block[end - 1] === N) visit(block[end - 2] === T, block, start, end);
    }
  });
  failIfAny(problems);
  if (hashed.sha256 !== sha256)
    fail(evidenceProblem("evidence_changed", "The file has changed since the run.", { file: path }));
}
