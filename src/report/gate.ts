import { formatCount, plural } from "../core/text.ts";
import type { Check } from "../gate/checks.ts";
import type { Verdict } from "../gate/gate.ts";
import type { AlleleList, Changes } from "../gate/variant-changes.ts";
import { unscorableTruth } from "../scoring/scores.ts";
import type { TestSuite } from "./junit.ts";
import { type Block, facts, type Report } from "./model.ts";
import {
  fallbackBlocks,
  genotypeRemark,
  scorePlots,
  skippedTable,
  strataTable,
  totalsTable,
  unseenTruthBlocks,
} from "./scores.ts";

const SHOWN_ALLELES = 50;
const SHOWN_MISSES = 12;

export function gateReport(verdict: Verdict): Report {
  const { checks, rows, run_id, thresholds } = verdict;
  const failed = checks.filter(({ passed }) => !passed);
  const ordered = [...failed, ...checks.filter(({ passed }) => passed)];
  return {
    outcome: failed.length > 0 ? "fail" : "pass",
    title:
      failed.length > 0
        ? `${run_id} fails the gate: ${failed.length} of ${plural(checks.length, "check")} failed ${genotypeRemark(verdict)}`
        : `${run_id} passes the gate: ${plural(checks.length, "check")} passed ${genotypeRemark(verdict)}`,
    blocks: [
      ...unseenTruthBlocks(verdict),
      ...(verdict.notes ?? []).map((text): Block => ({ kind: "text", text })),
      {
        kind: "table",
        title: "Checks",
        columns: ["Result", "Callset", "Check", "Required", "Observed"].map((label) => ({ label })),
        rows: ordered.map((it) => [
          it.passed ? "pass" : "FAIL",
          it.callset ?? "",
          it.name,
          it.requirement,
          it.observed,
        ]),
        outcomes: ordered.map(({ passed }) => (passed ? "pass" : "fail")),
      },
      ...verdict.changes.flatMap((changes) => changeBlocks(changes, failed)),
      ...scorePlots(rows, thresholds),
      totalsTable(rows),
      strataTable(rows, { appendix: true }),
      skippedTable(verdict),
      ...fallbackBlocks(verdict),
      facts({
        Evaluator: verdict.evaluator,
        Evidence: verdict.whole
          ? "whole and verified"
          : "partial: its aggregate scores are verified, and its variants were withheld",
        "Manifest digest": verdict.manifest_digest,
        "Plan digest": verdict.plan_digest,
        "Policy digest": verdict.policy_digest === verdict.plan_digest ? undefined : verdict.policy_digest,
        "Baseline run": verdict.baseline_manifest_digest,
        "Pinned baseline": verdict.baseline_sha256,
      }),
    ],
  };
}

function changeBlocks({ callset, lost, gained, missed, not_detected }: Changes, failed: readonly Check[]): Block[] {
  const list = (what: string, found: AlleleList | undefined, limit = SHOWN_ALLELES): Block[] => {
    if (!found?.count) return [];
    const title = `${callset}: ${plural(found.count, "variant")} ${what}`;
    const items = found.alleles.slice(0, limit);
    if (items.length === 0)
      return [
        {
          kind: "text",
          text: `${title}. They are not named, since the data is not public; on your own machine, --name-variants names them.`,
        },
      ];
    const more = found.count - items.length;
    return [{ kind: "list", title, items: more > 0 ? [...items, `and ${formatCount(more)} more`] : items }];
  };
  const unexplained =
    !lost?.count && failed.some((it) => it.callset === callset && it.metric && it.metric !== "precision");
  return [
    ...list("on the must-detect list, missed", not_detected),
    ...list("lost since the baseline", lost),
    ...list("gained since the baseline", gained),
    ...(unexplained ? list("missed", missed, lost ? SHOWN_MISSES : SHOWN_ALLELES) : []),
  ];
}

export function gateSuites(verdict: Verdict): TestSuite[] {
  const { checks, run_id, manifest_digest, policy_digest, left_out } = verdict;
  const properties = Object.entries({
    manifest_digest,
    policy_digest,
    left_out_confident_bases: left_out?.confident_bases,
    left_out_truth_variants: left_out?.truth_variants,
    left_out_truth_variants_at_most: left_out?.truth_variants_at_most,
    unscorable_truth_variants: unscorableTruth(verdict),
  }).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  return [...new Set(checks.map(({ callset }) => callset))].map((callset) => ({
    name: callset === undefined ? run_id : `${run_id}.${callset}`,
    properties: Object.fromEntries(properties),
    cases: checks
      .filter((it) => it.callset === callset)
      .map(({ name, requirement, cause }) => ({
        name: `${name}: ${requirement}`,
        fault: cause && {
          kind: "failure",
          code: cause.code,
          message: cause.message,
          detail: cause.hint && `${cause.message}\n${cause.hint}`,
        },
      })),
  }));
}
