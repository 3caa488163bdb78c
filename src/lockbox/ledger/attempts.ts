import type { Digest } from "../../core/digest.ts";
import { budgetOf, type Entry, type EntryOf, entriesOf } from "./entries.ts";

/**
 * How long the first attempt at a question has to itself. No job can tell whether another is slow or dead, and none
 * needs to: a second attempt spends nothing, and the first result stands. Each further attempt waits twice as long, so
 * few jobs repeat a slow evaluation, and nobody can repeat one without end.
 */
export const PATIENCE_MS = 30_000;

export interface Unanswered {
  opening: Digest;
  /** The opening, then each resumption. */
  attempts: Entry[];
}

/** The opening that was spent on a question and has neither a result nor a failure, if there is one. */
export function unansweredOpening(
  entries: readonly Entry[],
  { question, truth }: Pick<EntryOf<"opening">, "question" | "truth">,
): Unanswered | undefined {
  const opening = entriesOf(entries, "opening").findLast((entry) => entry.question === question);
  if (!opening || String(opening.truth) !== String(truth)) return undefined;
  // Anyone who may append to the ledger can write such a line, and must not get past the budget that way.
  const { openings, max_openings } = budgetOf(entries.slice(0, opening.sequence), truth);
  const later = entries.filter((entry) => "opening" in entry && entry.opening === opening.digest);
  const pending = openings <= max_openings && later.every(({ kind }) => kind === "resumption");
  return pending ? { opening: opening.digest, attempts: [opening, ...later] } : undefined;
}

/** Whether the last attempt has had its time. `waitedMs` settles it when the writer's clock is ahead of this one. */
export function isOverdue({ attempts }: Unanswered, now: number, waitedMs: number): boolean {
  const patience = PATIENCE_MS * 2 ** (attempts.length - 1);
  return now - Date.parse((attempts.at(-1) as Entry).at) >= patience || waitedMs >= 2 * patience;
}
