import { setTimeout } from "node:timers/promises";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { problem } from "../../lockbox/codes.ts";
import { appended, type Entry, formatLedger, type NewEntry, parseLedger } from "../../lockbox/ledger/entries.ts";

/** Each lost race means that another writer won, so this many jobs can share a ledger. */
const MAX_ATTEMPTS = 100;

export interface Snapshot {
  /** Empty when there is no ledger yet. */
  text: string;
  /** Replaces the text, durably. False when another writer got there first. */
  replace(text: string): Promise<boolean>;
}

export interface LedgerStore {
  /** Names the ledger in messages. */
  file: string;
  read(): Promise<Snapshot>;
}

/**
 * Appends the entry that `decide` makes of the ledger as it is now, if it makes one. After a lost race it reads again
 * and asks again, so whatever `decide` checked holds at the moment of writing.
 */
export async function updateLedger(
  host: Host,
  store: LedgerStore,
  decide: (entries: readonly Entry[]) => NewEntry | undefined,
): Promise<Entry[]> {
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    host.signal.throwIfAborted();
    const snapshot = await store.read();
    const entries = parseLedger(snapshot.text, store.file);
    const entry = decide(entries);
    if (!entry) return entries;
    const longer = appended(entries, entry);
    if (await snapshot.replace(formatLedger(longer))) return longer;
    await setTimeout(Math.random() * 50 * attempt, undefined, { signal: host.signal });
  }
  return fail(problem("ledger_busy", "Other jobs kept changing the ledger.", { file: store.file, hint: "Run again." }));
}
