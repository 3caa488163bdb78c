import { groupsOf } from "../core/groups.ts";
import { formatCount, plural } from "../core/text.ts";
import type { Check } from "../gate/checks.ts";
import type { AlleleList, Changes } from "../gate/variant-changes.ts";
import type { Verdict } from "../gate/verdict.ts";
import { describeCallset } from "../scoring/rows.ts";
import { unscorableTruth } from "../scoring/scores.ts";
import type { TestSuite } from "./junit.ts";
import { type Block, facts, type Report } from "./model.ts";
import { fallbackBlocks, type Readings, skippedTable, unseenTruthBlocks } from "./omissions.ts";
import { genotypeRemark, scorePlots, strataTable, totalsTable } from "./scores.ts";
import { validationTables } from "./study.ts";
import { labelled, sampleColumn } from "./table-parts.ts";

const SHOWN_ALLELES = 50;
const SHOWN_MISSES = 12;

function readingsOf({ samples, truth, left_out, callsets = [], rows }: Omit<Verdict, "verdict">): Readings[] {
  return (samples ?? [{ truth, left_out, callsets }]).map((it) => ({ ...it, rows }));
}

/** The scores of a run that had no threshold. */
export function unjudgedReport(scored: Omit<Verdict, "verdict">): Report {
  const title = `${scored.run_id} is scored, with no threshold to pass ${genotypeRemark(scored)}`;
  return { ...gateReport(scored), outcome: "neutral", title };
}

export function gateReport(verdict: Omit<Verdict, "verdict">): Report {
  const { checks, rows, run_id, thresholds } = verdict;
  const failed = checks.filter(({ passed }) => !passed);
  const ordered = [...failed, ...checks.filter(({ passed }) => passed)];
  const [readings, samples] = [readingsOf(verdict), sampleColumn(checks)];
  return {
    outcome: failed.length > 0 ? "fail" : "pass",
    title:
      failed.length > 0
        ? `${run_id} fails the gate: ${failed.length} of ${plural(checks.length, "check")} failed ${genotypeRemark(verdict)}`
        : `${run_id} passes the gate: ${plural(checks.length, "check")} passed ${genotypeRemark(verdict)}`,
    blocks: [
      ...readings.flatMap(unseenTruthBlocks),
      ...(verdict.notes ?? []).map((text): Block => ({ kind: "text", text })),
      {
        kind: "table",
        title: "Checks",
        columns: [...labelled("Result"), ...samples.columns, ...labelled("Callset", "Check", "Required", "Observed")],
        rows: ordered.map((it) => [
          it.passed ? "pass" : "FAIL",
          ...samples.cells(it),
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
      ...validationTables(verdict),
      strataTable(rows, { appendix: true }),
      skippedTable(readings),
      ...readings.flatMap(fallbackBlocks),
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

function changeBlocks(changes: Changes, failed: readonly Check[]): Block[] {
  const { sample, callset, lost, gained, missed, not_detected } = changes;
  const list = (what: string, found: AlleleList | undefined, limit = SHOWN_ALLELES): Block[] => {
    if (!found?.count) return [];
    const title = `${describeCallset(changes)}: ${plural(found.count, "variant")} ${what}`;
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
    !lost?.count &&
    failed.some((it) => it.sample === sample && it.callset === callset && it.metric && it.metric !== "precision");
  return [
    ...list("on the must-detect list, missed", not_detected),
    ...list("lost since the baseline", lost),
    ...list("gained since the baseline", gained),
    ...(unexplained ? list("missed", missed, lost ? SHOWN_MISSES : SHOWN_ALLELES) : []),
  ];
}

export function gateSuites(verdict: Verdict): TestSuite[] {
  const { checks, run_id, manifest_digest, policy_digest } = verdict;
  const propertiesOf = (sample?: string) => {
    const { left_out, truth } = readingsOf(verdict).find((it) => it.sample === sample) ?? {};
    return Object.entries({
      manifest_digest,
      policy_digest,
      left_out_confident_bases: left_out?.confident_bases,
      left_out_truth_variants: left_out?.truth_variants,
      left_out_truth_variants_at_most: left_out?.truth_variants_at_most,
      unscorable_truth_variants: unscorableTruth({ truth }),
    }).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  };
  return groupsOf(checks, ({ sample, callset }) => [sample, callset]).map((suite) => ({
    name: [run_id, suite[0].sample, suite[0].callset].filter(Boolean).join("."),
    properties: Object.fromEntries(propertiesOf(suite[0].sample)),
    cases: suite.map(({ name, requirement, cause }) => ({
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
