import type { Manifest } from "../../evidence/manifest.ts";
import { type Check, check } from "../../gate/checks.ts";
import { problem } from "../../scoring/codes.ts";
import { truthSideHashes } from "../plan/commands.ts";
import type { Plan } from "../plan/schema.ts";
import { type CallsetRecord, journalSchema } from "../run/journal.ts";

/** The truth-side file that a file of this callset is a copy of. The plan's rules refuse a pinned callset that is one. */
export function copiedTruth(plan: Plan, { files, outputs }: CallsetRecord): string | undefined {
  const hashes = truthSideHashes(plan);
  return outputs.map(({ path, sha256 }) => files.includes(path) && hashes.get(sha256)).find(Boolean) || undefined;
}

/** It reads only the manifest, which a partial copy and a lockbox's evidence have too. */
export function truthCopyChecks(plan: Plan, manifest: Manifest): Check[] {
  return journalSchema.shape.callsets.parse(manifest.callsets).flatMap((record) => {
    const copied = copiedTruth(plan, record);
    if (!copied) return [];
    const message = `${record.id} has exactly the bytes of ${copied}, so its scores measure nothing.`;
    const hint = "Find where the caller got that file: in its image, its own code or its inputs.";
    const subject = { callset: record.id, name: "Calls", requirement: "not a copy", observed: `a copy of ${copied}` };
    return [check(subject, problem("gate_callset_is_truth", message, { hint }))];
  });
}
