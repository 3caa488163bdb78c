import { truthSideHashes } from "../plan/bindings.ts";
import type { Plan } from "../plan/schema.ts";
import type { CallsetRecord } from "../run/journal.ts";

/** The truth-side file that a file of this callset is a copy of. The plan's rules refuse a pinned callset that is one. */
export function copiedTruth(plan: Plan, { files, outputs }: CallsetRecord): string | undefined {
  const hashes = truthSideHashes(plan);
  return outputs.map(({ path, sha256 }) => files.includes(path) && hashes.get(sha256)).find(Boolean) || undefined;
}
