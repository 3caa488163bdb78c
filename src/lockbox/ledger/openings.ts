import { createHmac } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { canonicalJson, type Digest, type Sha256 } from "../../core/digest.ts";
import { type Host, withProgress } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { plural } from "../../core/text.ts";
import type { LedgerStore } from "../../evidence/ledger/store.ts";
import { problem } from "../codes.ts";
import { isOverdue, unansweredOpening } from "./attempts.ts";
import { type Budget, budgetOf, type Entry, type EntryOf, entriesOf, headOf } from "./entries.ts";
import { updateLedger } from "./update.ts";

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
  /** How many entries the ledger had when this evaluation began. Later ones are of jobs that run beside it. */
  known: number;
}

/** Where a run stands in the ledger. */
export interface Standing extends Budget {
  head: Digest;
  opening: Digest;
}

type Recorded = EntryOf<"result">["result"];

export interface Clearance {
  standing: Standing;
  /** The answer, when the ledger has it. Otherwise this run may decrypt the truth. */
  recorded?: Recorded;
}

const MAX_POLL_MS = 2000;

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

/** Records a repeat and returns its result, after waiting for any job that is at the question, or else records an attempt. */
export async function requestOpening(
  host: Host,
  store: LedgerStore,
  identities: readonly string[],
  request: Request,
): Promise<Clearance> {
  const began = performance.now();
  const ask = () => askLedger(host, store, identities, request, performance.now() - began);
  const wait = async () => {
    for (let pause = 100; ; pause = Math.min(MAX_POLL_MS, 2 * pause)) {
      await setTimeout(pause, undefined, { signal: host.signal });
      const clearance = await ask();
      if (clearance) return clearance;
    }
  };
  return (await ask()) ?? withProgress(host, "Waiting for another evaluation of these variants", undefined, wait);
}

/** Undefined while another job has the question. */
async function askLedger(
  host: Host,
  store: LedgerStore,
  identities: readonly string[],
  { budget, known, ...request }: Request,
  waitedMs: number,
): Promise<Clearance | undefined> {
  let waiting = false;
  const entries = await updateLedger(host, store, (current) => {
    waiting = false;
    requireBudgetEntry(current, budget, store.file);
    const { truth: _, question, ...asker } = request;
    const answered = answerIn(current, identities, question);
    if (answered) return { kind: "repeat", opening: answered.opening, ...asker, nonce: host.token };
    requireNoFailure(current.slice(known), question, store.file);
    const unanswered = unansweredOpening(current, request);
    waiting = unanswered !== undefined && !isOverdue(unanswered, Date.now(), waitedMs);
    if (unanswered) return waiting ? undefined : { kind: "resumption", opening: unanswered.opening, nonce: host.token };
    requireOpeningLeft(current, request.truth, store.file);
    return { kind: "opening", ...request, nonce: host.token };
  });
  if (waiting) return undefined;
  const answer = answerIn(entries, identities, request.question);
  const opening = (answer ?? unansweredOpening(entries, request))?.opening as Digest;
  return { standing: standingIn(entries, request.truth, opening), recorded: answer?.result };
}

type Outcome = Pick<Request, "truth" | "question"> & { opening: Digest };

/** Returns the result that stands. That is another's, if another attempt finished first. */
export async function recordResult(
  host: Host,
  store: LedgerStore,
  identities: readonly string[],
  { truth, question, opening, result }: Outcome & { result: Recorded },
): Promise<Clearance> {
  const answer = { opening, question, result };
  const mac = macOf(identities[0] ?? "", answer);
  const entries = await updateLedger(host, store, (current) =>
    answerIn(current, identities, question) ? undefined : { kind: "result", ...answer, mac },
  );
  return { standing: standingIn(entries, truth, opening), recorded: answerIn(entries, identities, question)?.result };
}

/** Closes an opening. The jobs that wait for it fail too, and a later one spends another. */
export async function recordFailure(
  host: Host,
  store: LedgerStore,
  { truth, question, opening, code }: Outcome & { code: string },
): Promise<Clearance> {
  const entries = await updateLedger(host, store, () => ({ kind: "failure", opening, question, code }));
  return { standing: standingIn(entries, truth, opening) };
}

function answerIn(entries: readonly Entry[], identities: readonly string[], question: Digest) {
  return entriesOf(entries, "result").find(
    (entry) => entry.question === question && identities.some((key) => macOf(key, entry) === entry.mac),
  );
}

function requireNoFailure(entries: readonly Entry[], question: Digest, file: string): void {
  const failure = entriesOf(entries, "failure").find((entry) => entry.question === question);
  if (!failure) return;
  const message = `Another job was evaluating the same variants, and failed (${failure.code}). This one spent no opening.`;
  fail(problem("opening_failed", message, { file, hint: "That job's evidence has the details, sealed." }));
}

function requireBudgetEntry(entries: readonly Entry[], pinned: Digest, file: string): void {
  if (entriesOf(entries, "budget").some(({ digest }) => digest === pinned)) return;
  const message = "The ledger is absent, or lacks the budget that `seal` wrote for this plan.";
  fail(problem("budget_missing", message, { file, hint: "Name the ledger, and the branch, that `seal` was given." }));
}

/** One entry spends from the budget of every file of the truth, so it is written only when each has an opening left. */
function requireOpeningLeft(entries: readonly Entry[], truth: readonly Sha256[], file: string): void {
  const spent = truth
    .map((hash) => ({ hash, ...budgetOf(entries, [hash]) }))
    .find((it) => it.openings >= it.max_openings);
  if (!spent) return;
  const { hash, openings, max_openings } = spent;
  const message = `${truth.length > 1 ? `The truth with the hash ${hash}` : "This truth set"} has been opened ${plural(openings, "time")}, and its budget is ${max_openings}.`;
  const hint = "Variants that were scored before still return their result. New ones need a new truth set.";
  fail(problem("budget_spent", message, { file, hint }));
}

function standingIn(entries: readonly Entry[], truth: readonly Sha256[], opening: Digest): Standing {
  return { ...budgetOf(entries, truth), head: headOf(entries) as Digest, opening };
}

function macOf(
  identity: string,
  { opening, question, result }: Pick<EntryOf<"result">, "opening" | "question" | "result">,
) {
  const message = `benchlock result\n${canonicalJson({ opening, question, result })}`;
  return createHmac("sha256", identity).update(message).digest("hex") as Sha256;
}
