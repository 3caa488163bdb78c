import { join } from "node:path";
import * as z from "zod";
import { fail } from "../../core/problems.ts";
import { problem } from "../../evidence/codes.ts";
import { type Evidence, readEvidence } from "../../evidence/verify.ts";
import { taskStatusSchema } from "../engine/records.ts";
import { type Run, runSchema } from "./history.ts";
import { EVIDENCE } from "./record.ts";
import { readResult, resultSchema } from "./result.ts";
import { tasksOf } from "./tasks.ts";

export const runDetailSchema = runSchema.extend({
  out: z.string().optional().describe("The evidence folder, once it is finished."),
  tasks: z.array(taskStatusSchema).describe("Those that the workflow has come to so far."),
  result: resultSchema.optional().describe("Of a run that succeeded."),
});

export type RunDetail = z.output<typeof runDetailSchema>;

/** A run with its result, which is held to the digest in the run's record. `verify` checks the outputs' bytes. */
export function detailOf(run: Run): RunDetail {
  if (!run.manifest_digest) return { ...run, tasks: tasksOf(run) };
  const evidence = requireRecordedManifest(run);
  const result = evidence.manifest.succeeded ? readResult(evidence) : undefined;
  return { ...run, out: evidence.root, tasks: tasksOf(run, evidence), result };
}

export function requireRecordedManifest({ folder, manifest_digest }: Run): Evidence {
  const evidence = readEvidence(join(folder, EVIDENCE));
  if (evidence.digest !== manifest_digest)
    fail(problem("manifest_unexpected", "The run's manifest has changed since the run.", { file: evidence.root }));
  return evidence;
}
