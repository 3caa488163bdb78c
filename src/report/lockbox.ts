import type { Evaluation } from "../lockbox/release.ts";
import { describeIsolation, type RunSummary } from "./comparison.ts";
import { facts, type Report } from "./model.ts";

export interface LockboxSummary extends RunSummary {
  run_id: string;
  ledger: Evaluation["ledger"];
}

export function lockboxReport(run: LockboxSummary): Report {
  const { openings, max_openings, reused, head } = run.ledger;
  const failed = Boolean(run.problems?.length);
  return {
    outcome: failed ? "fail" : "pass",
    title: `${run.run_id} ${failed ? "failed" : "was evaluated"} in its lockbox`,
    blocks: [
      facts({
        Status: run.status,
        Openings: `${openings} of ${max_openings} used${reused ? "; none now, since these variants were scored before" : ""}`,
        "Ledger head": head,
        "Plan digest": run.plan_digest,
        "Manifest digest": run.manifest_digest,
        Folder: run.out,
        Sandbox: run.isolation && describeIsolation(run.isolation),
      }),
    ],
  };
}
