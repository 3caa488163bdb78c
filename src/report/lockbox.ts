import type { Verdict } from "../gate/verdict.ts";
import type { Evaluation } from "../lockbox/release/release.ts";
import { describeIsolation, type RunSummary } from "./comparison.ts";
import { gateReport } from "./gate.ts";
import { facts, type Report } from "./model.ts";
import { genotypeRemark, totalsTable } from "./scores.ts";
import { validationTables } from "./study.ts";

export interface LockboxSummary extends RunSummary {
  run_id: string;
  ledger: Evaluation["ledger"];
  gate?: Verdict;
  report?: string;
}

export function lockboxReport(run: LockboxSummary): Report {
  const { openings, max_openings, reused, head } = run.ledger;
  const report = run.gate ? gateReport(run.gate) : ungatedReport(run);
  const opening = facts({
    Status: run.status,
    Openings: `${openings} of ${max_openings} used${reused ? "; none now, since these variants were scored before" : ""}`,
    "Ledger head": head,
    Folder: run.out,
    Reports: run.report,
    Sandbox: run.isolation && describeIsolation(run.isolation),
  });
  return { ...report, blocks: [...report.blocks, opening] };
}

function ungatedReport(run: LockboxSummary): Report {
  const { run_id, problems, rows = [], plan_digest, manifest_digest } = run;
  const failed = Boolean(problems?.length);
  return {
    outcome: failed ? "fail" : "neutral",
    title: failed
      ? `${run_id} failed in its lockbox`
      : `${run_id} was evaluated in its lockbox, and has no gate ${genotypeRemark(run)}`,
    blocks: [
      totalsTable(rows),
      ...validationTables(run),
      facts({ "Manifest digest": manifest_digest, "Plan digest": plan_digest }),
    ],
  };
}
