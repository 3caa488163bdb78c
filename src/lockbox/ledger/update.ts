import type { Host } from "../../core/host.ts";
import { type LedgerStore, updateStore } from "../../evidence/ledger/store.ts";
import { appended, type Entry, formatLedger, type NewEntry, parseLedger } from "./entries.ts";

/** Appends the entry that `decide` makes of the ledger as it is at the moment of writing, if it makes one. */
export async function updateLedger(
  host: Host,
  store: LedgerStore,
  decide: (entries: readonly Entry[]) => NewEntry | undefined,
): Promise<Entry[]> {
  const { entries } = await updateStore(host, store, (text) => {
    const current = parseLedger(text, store.file);
    const entry = decide(current);
    const entries = entry ? appended(current, entry) : current;
    return { entries, text: entry && formatLedger(entries) };
  });
  return entries;
}
