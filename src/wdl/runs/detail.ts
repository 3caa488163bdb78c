import { join } from "node:path";
import * as z from "zod";
import { fail } from "../../core/problems.ts";
import { problem } from "../../evidence/codes.ts";
import { readEvidence } from "../../evidence/verify.ts";
import { type Run, runSchema } from "./history.ts";
import { EVIDENCE } from "./record.ts";
import { readResult, resultSchema } from "./result.ts";

export const runDetailSchema = runSchema.extend({
  out: z.string().optional().describe("The evidence folder, once it is finished."),
  result: resultSchema.optional().describe("Of a run that succeeded."),
});

export type RunDetail = z.output<typeof runDetailSchema>;

/** A run with its result, which is held to the digest in the run's record. `verify` checks the outputs' bytes. */
export function detailOf(run: Run): RunDetail {
  if (!run.manifest_digest) return run;
  const out = join(run.folder, EVIDENCE);
  const evidence = readEvidence(out);
  if (evidence.digest !== run.manifest_digest)
    fail(problem("manifest_unexpected", "The run's manifest has changed since the run.", { file: out }));
  return { ...run, out, result: evidence.manifest.succeeded ? readResult(evidence) : undefined };
}
