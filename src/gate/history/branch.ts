import type { KeyObject } from "node:crypto";
import * as z from "zod";
import { problem as coreProblem } from "../../core/codes.ts";
import { canonicalJson } from "../../core/digest.ts";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { refuseDeepRecord } from "../../core/json-depth.ts";
import { MiB } from "../../core/limits.ts";
import { fail, type Place } from "../../core/problems.ts";
import { formatBytes } from "../../core/text.ts";
import { problem as evidenceProblem } from "../../evidence/codes.ts";
import { isSignedBy, signPayload } from "../../evidence/dsse.ts";
import { branchLedger } from "../../evidence/ledger/branch.ts";
import { type LedgerStore, updateStore } from "../../evidence/ledger/store.ts";
import { problem } from "../codes.ts";
import type { Found } from "./folders.ts";
import { type HistoryRecord, historyRecordSchema } from "./record.ts";

export const HISTORY_BRANCH = "benchlock-history";
/** GitHub refuses a push that holds a larger file. */
export const MAX_HISTORY_BYTES = 100 * MiB;

const lineSchema = z.object({ run: historyRecordSchema, signature: z.base64().optional() });

const payloadOf = (run: object) => ({ type: "application/vnd.benchlock.history+json", text: canonicalJson(run) });

/** The history on a branch of the `origin` of the clone that holds `cwd`. */
export function historyStore(host: Host, cwd: string, name: string): LedgerStore {
  return branchLedger(host, { cwd, name, file: "history.jsonl" });
}

/** Adds a line for each run that is not there yet, and says how many that was. */
export async function appendRuns(
  host: Host,
  store: LedgerStore,
  runs: readonly HistoryRecord[],
  key?: KeyObject,
): Promise<number> {
  const lines = runs.map((run) => ({ digest: run.manifest_digest, line: formatLine(run, key) }));
  const { added } = await updateStore(host, store, (before) => {
    const added = lines.filter(({ digest }) => !before.includes(digest)).map(({ line }) => line);
    const text = `${[before.trimEnd(), ...added].filter(Boolean).join("\n")}\n`;
    if (Buffer.byteLength(text) > MAX_HISTORY_BYTES) {
      const details = { file: store.file, hint: "Go on in a new branch. `history` reads several." };
      fail(
        coreProblem(
          "file_too_large",
          `The history would pass its limit of ${formatBytes(MAX_HISTORY_BYTES)}.`,
          details,
        ),
      );
    }
    return { added, text: added.length > 0 ? text : undefined };
  });
  return added.length;
}

/** A study with every stratum has megabytes of rows, so a line keeps those that a `max_drop` could ask for. */
function formatLine({ scores, ...fields }: HistoryRecord, key?: KeyObject): string {
  const rows = scores.rows.filter(({ stratum }) => fields.strata.includes(stratum));
  const run = { ...fields, scores: { ...scores, rows, curves: undefined } };
  return canonicalJson({ run, signature: key && signPayload(payloadOf(run), key).toString("base64") });
}

/** Each line stands alone, so a damaged one hides no other. With `key`, one that it did not sign is a fault. */
export async function readBranch(store: LedgerStore, key?: KeyObject, holding = ""): Promise<Found[]> {
  const { text } = await store.read();
  const found: Found[] = [];
  for (let start = 0, end = 0, line = 1; start < text.length; start = end + 1, line++) {
    end = text.indexOf("\n", start);
    if (end < 0) end = text.length;
    const written = text.slice(start, end).trim();
    if (written === "" || !written.includes(holding)) continue;
    try {
      found.push({ record: parseLine(written, { file: store.file, line }, key) });
    } catch (error) {
      found.push({ faults: problemsOf(error) });
    }
  }
  return found;
}

function parseLine(text: string, place: Place, key?: KeyObject): HistoryRecord {
  refuseDeepRecord(text, place);
  const { written, run, signature } = parsed(text, place);
  if (!key) return run;
  if (!signature) fail(evidenceProblem("signature_missing", "This line of the history is not signed.", place));
  if (!isSignedBy(payloadOf(written), Buffer.from(signature, "base64"), key))
    fail(
      evidenceProblem("signature_invalid", "This line of the history was changed, or signed with another key.", place),
    );
  return run;
}

function parsed(text: string, place: Place) {
  try {
    const value = JSON.parse(text);
    return { ...lineSchema.parse(value), written: value.run as object };
  } catch (error) {
    const hint = "It was edited, or a newer benchlock wrote it. The branch's commits show who changed it.";
    return fail(
      problem("history_invalid", "This line is not a run as benchlock records one.", { ...place, hint }),
      error,
    );
  }
}
