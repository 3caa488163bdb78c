import { setTimeout } from "node:timers/promises";
import type { Host } from "../../core/host.ts";
import { MiB } from "../../core/limits.ts";
import { fail } from "../../core/problems.ts";
import { problem } from "../codes.ts";

export const MAX_LEDGER_BYTES = 256 * MiB;

/** Each lost race means that another writer won, so this many jobs can share a ledger. */
const MAX_ATTEMPTS = 100;

export interface Snapshot {
  /** Empty when there is no ledger yet. */
  text: string;
  /** Replaces the text, durably. False when another writer got there first. */
  replace(text: string): Promise<boolean>;
}

/** Holds a file of lines that many jobs append to: a lockbox's openings, or the history of scores. */
export interface LedgerStore {
  /** Names the ledger in messages. */
  file: string;
  read(): Promise<Snapshot>;
}

/**
 * Stores the text that `decide` makes of the present one, if it makes one. After a lost race it reads again and asks
 * again, so whatever `decide` checked holds at the moment of writing.
 */
export async function updateStore<Decision extends { text?: string }>(
  host: Host,
  store: LedgerStore,
  decide: (text: string) => Decision,
): Promise<Decision> {
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    host.signal.throwIfAborted();
    const snapshot = await store.read();
    const decision = decide(snapshot.text);
    if (decision.text === undefined || (await snapshot.replace(decision.text))) return decision;
    await setTimeout(Math.random() * 50 * attempt, undefined, { signal: host.signal });
  }
  return fail(problem("ledger_busy", "Other jobs kept changing the ledger.", { file: store.file, hint: "Run again." }));
}
