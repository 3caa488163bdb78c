import * as z from "zod";
import type { Digest } from "../core/digest.ts";
import { fail } from "../core/problems.ts";
import { digestSchema } from "../core/schemas.ts";
import { problem } from "./codes.ts";
import type { Store } from "./store.ts";

export const grantSchema = z.object({
  digest: digestSchema,
  state: z.enum(["none", "granted", "spent", "revoked"]),
  changed_at: z.string(),
  expires_at: z.string().optional(),
  request: z.string().optional().describe("The plan with this digest, as the MCP server made it for an agent."),
});

export type Grant = z.output<typeof grantSchema>;

function recordOf(store: Store, digest: Digest) {
  return store.record("grants", digest.slice("sha256:".length), grantSchema);
}

export function readGrant(store: Store, digest: Digest): Grant {
  return recordOf(store, digest).latest()?.value ?? { digest, state: "none", changed_at: new Date().toISOString() };
}

/** Each state is a revision of its own, so the record is also the log of who was let do what. */
function changeGrant(store: Store, digest: Digest, change: (grant: Grant) => Partial<Grant> | undefined): Grant {
  const record = recordOf(store, digest);
  if (record.head() === 0) record.swap(0, { digest, state: "none", changed_at: new Date().toISOString() });
  return record.update((grant) => {
    const fields = change(grant);
    return fields && { ...grant, ...fields, changed_at: new Date().toISOString() };
  }).value;
}

/** Keeps a plan in words, so that a person reads what a digest stands for from benchlock, and not from the agent. */
export function noteRequest(store: Store, digest: Digest, request: string): void {
  changeGrant(store, digest, (grant) => (grant.request === request ? undefined : { request }));
}

/** Granting twice before a use still allows one use. */
export function writeGrant(store: Store, digest: Digest, minutes: number): Grant {
  return changeGrant(store, digest, () => ({
    state: "granted",
    expires_at: new Date(Date.now() + minutes * 60_000).toISOString(),
  }));
}

export function revokeGrant(store: Store, digest: Digest): Grant {
  return changeGrant(store, digest, ({ state }) => (state === "granted" ? { state: "revoked" } : undefined));
}

/** Uses up the grant for a digest, or stops. Of any number of callers, one gets it. */
export function spendGrant(store: Store, digest: Digest): void {
  requireOpen(readGrant(store, digest));
  changeGrant(store, digest, (grant) => {
    requireOpen(grant);
    return { state: "spent" };
  });
}

function requireOpen({ digest, state, expires_at = "" }: Grant): void {
  const details = { hint: `Ask a person to review the plan and run: benchlock approve ${digest}` };
  if (state === "spent") fail(problem("grant_spent", "The grant for this digest has been used.", details));
  if (state !== "granted") fail(problem("grant_missing", "Nobody has granted this digest.", details));
  if (!(Date.now() < Date.parse(expires_at)))
    fail(problem("grant_expired", "The grant for this digest has expired.", details));
}
