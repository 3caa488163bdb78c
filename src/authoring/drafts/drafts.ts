import { randomBytes } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import { problem as coreProblem } from "../../core/codes.ts";
import type { Digest } from "../../core/digest.ts";
import { fail } from "../../core/problems.ts";
import { digestSchema } from "../../core/schemas.ts";
import { compareText } from "../../core/text.ts";
import { problem } from "../codes.ts";
import type { Store } from "../store.ts";
import { applyChange, type Change, contentDigest, contentSchema, defaultName } from "./content.ts";

const DRAFT_ID = /^draft-[0-9a-f]{20}$/;

/** Names one revision for good. */
export const revisionSchema = z.object({ draft_id: z.string(), revision: z.int(), content_digest: digestSchema });

const recordSchema = z.object({
  schema: z.literal("benchlock.draft.v1"),
  name: z.string(),
  saved_at: z.string(),
  mission_id: z.string().optional(),
  content: contentSchema,
  content_digest: digestSchema,
});

export type ExactRevision = z.output<typeof revisionSchema>;
export type Draft = ExactRevision & z.output<typeof recordSchema> & { latest_revision: number };

export function exactRevision({ draft_id, revision, content_digest }: ExactRevision): ExactRevision {
  return { draft_id, revision, content_digest };
}

export function createDraft(
  store: Store,
  change: Change,
  { name, mission }: { name?: string; mission?: string },
): Draft {
  const content = applyChange(undefined, change);
  const id = `draft-${randomBytes(10).toString("hex")}`;
  return commit(store, id, 0, { name: name ?? defaultName(content), mission_id: mission, content });
}

/** Stores the next revision, only if the expected one is still the newest. */
export function updateDraft(store: Store, expected: ExactRevision, change: Change, mission?: string): Draft {
  const current = readDraft(store, expected.draft_id);
  if (current.revision !== expected.revision || current.content_digest !== expected.content_digest) conflict(current);
  const content = applyChange(current.content, change);
  return commit(store, current.draft_id, current.revision, { name: current.name, mission_id: mission, content });
}

/** One revision, by default the newest. With `digest`, it must have that content. */
export function readDraft(store: Store, id: string, revision?: number, digest?: Digest): Draft {
  const latest = headOf(store, id);
  if (latest === 0) {
    const hint = "`benchlock draft list` shows the drafts of this owner.";
    fail(problem("draft_not_found", "There is no such draft.", { hint }));
  }
  const wanted = revision ?? latest;
  if (wanted > latest) fail(problem("draft_revision_missing", `The draft's newest revision is ${latest}.`));
  const records = store.record("drafts", id, recordSchema);
  const draft = { ...records.read(wanted), draft_id: id, revision: wanted, latest_revision: latest };
  if (contentDigest(draft.content) !== draft.content_digest) {
    const file = join(records.folder, `${wanted}.json`);
    fail(coreProblem("record_corrupt", "The stored revision no longer has its digest.", { file }));
  }
  return digest && digest !== draft.content_digest ? conflict(draft) : draft;
}

export function readExact(store: Store, { draft_id, revision, content_digest }: ExactRevision): Draft {
  return readDraft(store, draft_id, revision, content_digest);
}

/** The newest revision of each draft, last saved first. */
export function listDrafts(store: Store) {
  // A process that was killed while it made a draft leaves a folder with no revision.
  const { found, problems } = store.list("drafts", (id) => (headOf(store, id) > 0 ? readDraft(store, id) : undefined));
  return { drafts: found.sort((a, b) => compareText(b.saved_at, a.saved_at)), problems };
}

function headOf(store: Store, id: string): number {
  return DRAFT_ID.test(id) ? store.record("drafts", id, recordSchema).head() : 0;
}

function commit(
  store: Store,
  id: string,
  after: number,
  fields: Pick<Draft, "name" | "mission_id" | "content">,
): Draft {
  const record = {
    ...fields,
    schema: "benchlock.draft.v1" as const,
    saved_at: new Date().toISOString(),
    content_digest: contentDigest(fields.content),
  };
  if (!store.record("drafts", id, recordSchema).swap(after, record)) conflict(readDraft(store, id));
  return { ...record, draft_id: id, revision: after + 1, latest_revision: after + 1 };
}

function conflict({ revision, content_digest }: ExactRevision): never {
  const message = `The draft is not as expected: it is at revision ${revision}, with the digest ${content_digest}.`;
  return fail(
    problem("draft_conflict", message, { hint: "Nothing was stored. Read that revision, and start from it." }),
  );
}
