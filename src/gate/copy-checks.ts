import { copiedTruth } from "../comparison/comparators/truth-copies.ts";
import { pinOf } from "../comparison/evaluation/policy.ts";
import { judgesAgreement, replicatePairs } from "../comparison/plan/samples.ts";
import type { Plan } from "../comparison/plan/schema.ts";
import { type CallsetRecord, journalSchema } from "../comparison/run/journal.ts";
import type { Manifest } from "../evidence/manifest.ts";
import { describeCallset } from "../scoring/rows.ts";
import { type Check, check } from "./checks.ts";
import { problem } from "./codes.ts";

/**
 * Fails a callset that has the very bytes of what it is measured against. It reads only the manifest, which a partial
 * copy and a lockbox's evidence have too.
 */
export function copyChecks(policy: Plan, ran: Plan, manifest: Manifest): Check[] {
  const callsets = journalSchema.shape.callsets.parse(manifest.callsets);
  return [...truthCopyChecks(ran, callsets), ...replicateCopyChecks(policy, ran, callsets)];
}

function truthCopyChecks(plan: Plan, callsets: readonly CallsetRecord[]): Check[] {
  return callsets.flatMap((record) => {
    const copied = copiedTruth(plan, record);
    if (!copied) return [];
    const key = { sample: record.sample_id, callset: record.id };
    const message = `${describeCallset(key)} has exactly the bytes of ${copied}, so its scores measure nothing.`;
    const hint = "Find where the caller got that file: in its image, its own code or its inputs.";
    const subject = { ...key, name: "Calls", requirement: "not a copy", observed: `a copy of ${copied}` };
    return [check(subject, problem("gate_callset_is_truth", message, { hint }))];
  });
}

function replicateCopyChecks(policy: Plan, ran: Plan, callsets: readonly CallsetRecord[]): Check[] {
  return replicatePairs(ran.samples ?? []).flatMap(({ group, first, second }) =>
    callsets
      .filter(({ id, sample_id }) => sample_id === first.id && judgesAgreement(policy, group, id))
      .filter((ours) => callsets.some((it) => it.sample_id === second.id && it.id === ours.id && isCopy(ran, ours, it)))
      .map(({ id: callset }) => {
        const pair = `${first.id} and ${second.id}`;
        const message = `${callset} has the very same bytes for the replicates ${pair}, so their agreement measures nothing.`;
        const hint = "Give each replicate its own callset, or check that the caller reads each one's own input.";
        const subject = { callset, group, name: `Calls of ${pair}`, requirement: "not copies", observed: "copies" };
        return check(subject, problem("gate_replicates_alike", message, { hint }));
      }),
  );
}

/** One joint file can hold both replicates, but only in two columns that are both named. */
function isCopy(plan: Plan, a: CallsetRecord, b: CallsetRecord): boolean {
  const hashesOf = ({ inputs, files, outputs }: CallsetRecord) => [
    ...inputs.map((id) => pinOf(plan, id)),
    ...outputs.filter(({ path }) => files.includes(path)).map(({ sha256 }) => sha256),
  ];
  const inOtherColumns = a.sample && b.sample && a.sample !== b.sample;
  return !inOtherColumns && String(hashesOf(a).sort()) === String(hashesOf(b).sort());
}
