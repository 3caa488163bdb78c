import { createHmac } from "node:crypto";
import { canonicalJson, type Digest, type Sha256 } from "../core/digest.ts";
import type { Host } from "../core/host.ts";
import { fail } from "../core/problems.ts";
import { plural } from "../core/text.ts";
import { problem } from "./codes.ts";
import { type Budget, budgetOf, type Entry, type EntryOf, entriesOf, headOf } from "./ledger.ts";
import { type LedgerStore, updateLedger } from "./ledger-store.ts";

export interface Request {
  /** The plaintext hashes of the truth's files. */
  truth: Sha256[];
  /** The entry that `seal` wrote, which the plan pins. */
  budget: Digest;
  run_id: string;
  plan_digest: Digest;
  frozen: Digest[];
  /** Covers whatever decides the scores. */
  question: Digest;
}

/** Where a run stands in the ledger. */
export interface Standing extends Budget {
  head: Digest;
  opening: Digest;
}

type Recorded = EntryOf<"result">["result"];

/** Puts a budget on record, and returns its entry with the budget that now holds. */
export async function recordBudget(
  host: Host,
  store: LedgerStore,
  truth: Sha256[],
  max_openings: number,
): Promise<Budget & { entry: Digest }> {
  const entries = await updateLedger(host, store, () => ({ kind: "budget", truth, max_openings }));
  return { ...budgetOf(entries, truth), entry: headOf(entries) as Digest };
}

/** Returns the recorded result of the same question, or else spends one opening. */
export async function requestOpening(
  host: Host,
  store: LedgerStore,
  identities: readonly string[],
  { budget, ...request }: Request,
): Promise<{ standing: Standing; recorded?: Recorded }> {
  const answerIn = (entries: readonly Entry[]) =>
    entriesOf(entries, "result").find(
      (entry) => entry.question === request.question && identities.some((key) => macOf(key, entry) === entry.mac),
    );
  const entries = await updateLedger(host, store, (current) => {
    requireBudgetEntry(current, budget, store.file);
    if (answerIn(current)) return undefined;
    requireOpeningLeft(budgetOf(current, request.truth), store.file);
    return { kind: "opening", ...request, nonce: host.token };
  });
  const answer = answerIn(entries);
  return { standing: standingIn(entries, request.truth, answer?.opening), recorded: answer?.result };
}

export async function recordResult(
  host: Host,
  store: LedgerStore,
  [identity = ""]: readonly string[],
  { truth, question, opening, result }: Pick<Request, "truth" | "question"> & { opening: Digest; result: Recorded },
): Promise<Standing> {
  const answer = { opening, question, result };
  const entries = await updateLedger(host, store, () => ({ kind: "result", ...answer, mac: macOf(identity, answer) }));
  return standingIn(entries, truth, opening);
}

function requireBudgetEntry(entries: readonly Entry[], pinned: Digest, file: string): void {
  if (entriesOf(entries, "budget").some(({ digest }) => digest === pinned)) return;
  const message = "The ledger is absent, or lacks the budget that `seal` wrote for this plan.";
  fail(problem("budget_missing", message, { file, hint: "Name the ledger, and the branch, that `seal` was given." }));
}

function requireOpeningLeft({ openings, max_openings }: Budget, file: string): void {
  if (openings < max_openings) return;
  const message = `This truth set has been opened ${plural(openings, "time")}, and its budget is ${max_openings}.`;
  const hint = "Variants that were scored before still return their result. New ones need a new truth set.";
  fail(problem("budget_spent", message, { file, hint }));
}

function standingIn(entries: readonly Entry[], truth: readonly Sha256[], opening?: Digest): Standing {
  const head = headOf(entries) as Digest;
  return { ...budgetOf(entries, truth), head, opening: opening ?? head };
}

function macOf(
  identity: string,
  { opening, question, result }: Pick<EntryOf<"result">, "opening" | "question" | "result">,
) {
  const message = `benchlock result\n${canonicalJson({ opening, question, result })}`;
  return createHmac("sha256", identity).update(message).digest("hex") as Sha256;
}
