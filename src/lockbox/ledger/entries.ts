import * as z from "zod";
import { canonicalJson, type Digest, digestOf } from "../../core/digest.ts";
import { refuseDeepRecord } from "../../core/json-depth.ts";
import { fail } from "../../core/problems.ts";
import { digestSchema, nameSchema, sha256Schema } from "../../core/schemas.ts";
import { problem } from "../codes.ts";

const truthSchema = z.array(sha256Schema).min(1);
const link = { sequence: z.int().positive(), previous: digestSchema.nullable(), at: z.string(), digest: digestSchema };

const entrySchema = z.discriminatedUnion("kind", [
  z.strictObject({ ...link, kind: z.literal("budget"), truth: truthSchema, max_openings: z.int().positive() }),
  z.strictObject({
    ...link,
    kind: z.literal("opening"),
    truth: truthSchema,
    run_id: nameSchema,
    plan_digest: digestSchema,
    frozen: z.array(digestSchema),
    question: digestSchema,
    /** Without it, two racing openings could write the very same line, and each take it for its own. */
    nonce: z.string(),
  }),
  /** Another attempt under an opening that has no outcome. It spends nothing. */
  z.strictObject({ ...link, kind: z.literal("resumption"), opening: digestSchema, nonce: z.string() }),
  /** A question that was asked again, and got the result of an earlier opening. It spends nothing. */
  z.strictObject({
    ...link,
    kind: z.literal("repeat"),
    opening: digestSchema,
    run_id: nameSchema,
    plan_digest: digestSchema,
    frozen: z.array(digestSchema),
    nonce: z.string(),
  }),
  z.strictObject({
    ...link,
    kind: z.literal("failure"),
    opening: digestSchema,
    question: digestSchema,
    code: z.string().regex(/^\w+$/),
  }),
  z.strictObject({
    ...link,
    kind: z.literal("result"),
    opening: digestSchema,
    question: digestSchema,
    /** Only the holder of the identity can write a `mac`, so nobody else can plant a result. */
    mac: sha256Schema,
    result: z.record(z.string(), z.unknown()),
  }),
]);

export type Entry = z.output<typeof entrySchema>;
export type EntryOf<Kind extends Entry["kind"]> = Extract<Entry, { kind: Kind }>;
export type NewEntry = { [Kind in Entry["kind"]]: Omit<EntryOf<Kind>, keyof typeof link> }[Entry["kind"]];

/** One JSON object a line. Each holds its own digest and the one before it, so an edit to any line shows. */
export function parseLedger(text: string, file: string): Entry[] {
  const entries: Entry[] = [];
  for (let start = 0, end = 0, number = 1; start < text.length; start = end + 1, number++) {
    end = text.indexOf("\n", start);
    if (end < 0) end = text.length;
    const line = text.slice(start, end).trim();
    if (line === "") continue;
    refuseDeepRecord(line, { file, line: number });
    const entry = parseEntry(line);
    if (entry?.sequence !== entries.length + 1 || entry.previous !== headOf(entries)) {
      const hint = "Restore it from its history. A line was changed, removed or moved.";
      fail(problem("ledger_invalid", "The ledger's hash chain breaks at this line.", { file, line: number, hint }));
    }
    entries.push(entry);
  }
  return entries;
}

export function formatLedger(entries: readonly Entry[]): string {
  return entries.map((entry) => `${canonicalJson(entry)}\n`).join("");
}

export function headOf(entries: readonly Entry[]): Digest | null {
  return entries.at(-1)?.digest ?? null;
}

export function appended(entries: readonly Entry[], entry: NewEntry, now = new Date()): Entry[] {
  const body = { ...entry, sequence: entries.length + 1, previous: headOf(entries), at: now.toISOString() };
  return [...entries, { ...body, digest: digestOf(body) }];
}

export function entriesOf<Kind extends Entry["kind"]>(entries: readonly Entry[], kind: Kind): EntryOf<Kind>[] {
  return entries.filter((entry): entry is EntryOf<Kind> => entry.kind === kind);
}

export interface Budget {
  max_openings: number;
  openings: number;
}

/**
 * The tightest budget among a truth's files. Each file is counted apart and its lowest budget holds, so neither
 * resealing nor regrouping the files buys an opening.
 */
export function budgetOf(entries: readonly Entry[], truth: readonly string[]): Budget {
  const budgets = truth.map((hash) => {
    const naming = entries.filter((entry) => "truth" in entry && entry.truth.some((it) => it === hash));
    const limits = entriesOf(naming, "budget").map(({ max_openings }) => max_openings);
    return { max_openings: limits.length > 0 ? Math.min(...limits) : 0, openings: entriesOf(naming, "opening").length };
  });
  return budgets.reduce((a, b) => (b.max_openings - b.openings < a.max_openings - a.openings ? b : a));
}

function parseEntry(line: string): Entry | undefined {
  try {
    const entry = entrySchema.parse(JSON.parse(line), { jitless: true });
    return canonicalJson(entry) === line && digestOf({ ...entry, digest: undefined }) === entry.digest
      ? entry
      : undefined;
  } catch {
    return undefined;
  }
}
