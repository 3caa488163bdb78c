import { problem } from "./codes.ts";
import type { Digest } from "./digest.ts";
import { fail } from "./problems.ts";

/** Stops unless the plan in hand is the one that was approved. `changes` names what differs, where that is known. */
export function requireApproved(actual: Digest, approved: Digest, changes?: string): void {
  if (actual === approved) return;
  const message = `The plan's digest is ${actual}, but ${approved} was approved.${changes ? ` Changed: ${changes}.` : ""}`;
  fail(problem("digest_not_approved", message, { hint: "Review the plan as it is now, and approve its digest." }));
}
