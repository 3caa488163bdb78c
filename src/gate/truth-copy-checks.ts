import { copiedTruth } from "../comparison/comparators/truth-copies.ts";
import type { Plan } from "../comparison/plan/schema.ts";
import { journalSchema } from "../comparison/run/journal.ts";
import type { Manifest } from "../evidence/manifest.ts";
import { describeCallset } from "../scoring/rows.ts";
import { type Check, check } from "./checks.ts";
import { problem } from "./codes.ts";

/** It reads only the manifest, which a partial copy and a lockbox's evidence have too. */
export function truthCopyChecks(plan: Plan, manifest: Manifest): Check[] {
  return journalSchema.shape.callsets.parse(manifest.callsets).flatMap((record) => {
    const copied = copiedTruth(plan, record);
    if (!copied) return [];
    const key = { sample: record.sample_id, callset: record.id };
    const message = `${describeCallset(key)} has exactly the bytes of ${copied}, so its scores measure nothing.`;
    const hint = "Find where the caller got that file: in its image, its own code or its inputs.";
    const subject = { ...key, name: "Calls", requirement: "not a copy", observed: `a copy of ${copied}` };
    return [check(subject, problem("gate_callset_is_truth", message, { hint }))];
  });
}
