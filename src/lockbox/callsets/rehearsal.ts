import { type Callset, toScore } from "../../comparison/comparators/callsets.ts";
import { blindRequest } from "../../comparison/evaluation/scores.ts";
import type { PinnedInputs } from "../../comparison/inputs/pinned-inputs.ts";
import type { Workspace } from "../../comparison/run/run.ts";
import type { Digest } from "../../core/digest.ts";
import { groupsOf } from "../../core/groups.ts";
import { scoreCallsets } from "../../scoring/score.ts";
import { variantDigests } from "./variants.ts";

/**
 * Stops at whatever would stop the scoring of callsets and can be known without the truth, since it would cost an
 * opening later. Returns the digest of each one's variants.
 */
export async function rehearseCallsets(
  workspace: Workspace,
  pinned: PinnedInputs,
  callsets: readonly Callset[],
): Promise<Record<string, Digest>> {
  const { host, plan } = workspace;
  const variants: Record<string, Digest> = {};
  // Sample after sample, as they are scored.
  for (const ofSample of groupsOf(callsets, ({ record }) => [record.sample_id])) {
    Object.assign(variants, await variantDigests(workspace, ofSample));
    if (plan.builtin)
      await scoreCallsets(host, { ...blindRequest(workspace, pinned, plan.builtin), callsets: ofSample.map(toScore) });
  }
  return variants;
}
