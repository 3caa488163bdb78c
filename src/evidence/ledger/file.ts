import { existsSync, mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { lock } from "proper-lockfile";
import { errorCode } from "../../core/errors.ts";
import { decodeText, readBounded, writeAtomic } from "../../core/files.ts";
import { canonicalPath } from "../../core/paths.ts";
import { type LedgerStore, MAX_LEDGER_BYTES } from "./store.ts";

export function fileLedger(file: string): LedgerStore {
  const path = canonicalPath(file);
  const current = () => (existsSync(path) ? decodeText(readBounded(path, MAX_LEDGER_BYTES), file) : "");

  async function swap(expected: string, text: string): Promise<boolean> {
    mkdirSync(dirname(path), { recursive: true });
    const release = await lock(path, { realpath: false }).catch((error) => {
      if (errorCode(error) !== "ELOCKED") throw error;
    });
    if (!release) return false;
    try {
      if (current() !== expected) return false;
      writeAtomic(path, text, { mode: statSync(path, { throwIfNoEntry: false })?.mode });
      return true;
    } finally {
      await release();
    }
  }

  return {
    file,
    async read() {
      const text = current();
      return { text, replace: (next) => swap(text, next) };
    },
  };
}
