import { formatCount, plural } from "../core/text.ts";
import type { Change } from "../gate/explain.ts";
import type { Verdict } from "../gate/verdict.ts";
import { changeBlocks, changedVariantsTable } from "./changes.ts";
import { failedChecksTable, passedChecksTable } from "./checks.ts";
import type { Block, Form, Report } from "./model.ts";
import { fallbackBlocks, type Readings, skippedTable, unseenTruthBlocks } from "./omissions.ts";
import { curvePlot, scorePlots, thresholdPlot } from "./plots.ts";
import { rankingTable, worstStrataTable } from "./ranking.ts";
import { recordBlocks, sandboxCautions, subtitleOf } from "./record.ts";
import { genotypeRemark, strataAppendix, totalsTables } from "./scores.ts";
import { validationTables } from "./study.ts";
import { MOST_PLAIN_ROWS } from "./table.ts";

type Scored = Omit<Verdict, "verdict">;

const PATIENT_DATA = "This report names patient variants. Keep it, and changes.tsv, as you keep patient data.";

const SIGN_OFF: Form = {
  kind: "form",
  title: "Review",
  note: "benchlock held the scores against the plan's thresholds. Whether that validates an assay is for the reviewer to say.",
  fields: ["Name", "Role", "Date", "Signature"],
};

export function readingsOf({ samples, truth, left_out, callsets = [], rows }: Scored): Readings[] {
  return (samples ?? [{ truth, left_out, callsets }]).map((it) => ({ ...it, rows }));
}

/** The scores of a run that had no threshold. */
export function unjudgedReport(scored: Scored): Report {
  const title = `${scored.run_id} is scored, with no threshold to pass ${genotypeRemark(scored)}`;
  return { ...gateReport(scored), outcome: "neutral", title };
}

/** Failures, changes, scores and the record, for signing. The long tables follow, with the `listed` variants. */
export function gateReport(verdict: Scored, listed: readonly Change[] = []): Report {
  const { checks, changes, rows, run_id, naming } = verdict;
  const failed = checks.filter(({ passed }) => !passed).length;
  const readings = readingsOf(verdict);
  const skipped = skippedTable(readings);
  const blocks: Block[] = [
    failedChecksTable(checks, changes),
    ...(verdict.notes ?? []).map((text): Block => ({ kind: "text", text })),
    ...changeBlocks(verdict),
    ...limitsBlocks(readings),
    rankingTable(rows, checks),
    thresholdPlot(checks, rows),
    passedChecksTable(checks),
    ...totalsTables(rows),
    ...validationTables(verdict),
    worstStrataTable(rows),
    ...scorePlots(rows),
    curvePlot(verdict.curves),
    { ...skipped, appendix: skipped.rows.length > MOST_PLAIN_ROWS },
    ...recordBlocks(verdict),
    ...(checks.length > 0 ? [SIGN_OFF] : []),
    changedVariantsTable(changes, listed),
    strataAppendix(rows),
  ];
  const isAppendix = (block: Block) => block.kind === "table" && block.appendix;
  return {
    outcome: failed > 0 ? "fail" : "pass",
    title:
      failed > 0
        ? `${run_id} fails the gate: ${formatCount(failed)} of ${plural(checks.length, "check")} failed ${genotypeRemark(verdict)}`
        : `${run_id} passes the gate: ${plural(checks.length, "check")} passed ${genotypeRemark(verdict)}`,
    subtitle: subtitleOf(verdict),
    cautions: [...(naming === "patient" ? [PATIENT_DATA] : []), ...sandboxCautions(verdict.run)],
    footer: [...(naming === "patient" ? ["PATIENT DATA"] : []), run_id, verdict.manifest_digest].join(" · "),
    blocks: [...blocks.filter((it) => !isAppendix(it)), ...blocks.filter(isAppendix)],
  };
}

function limitsBlocks(readings: readonly Readings[]): Block[] {
  const texts = [...readings.flatMap(unseenTruthBlocks), ...readings.flatMap(fallbackBlocks)].map(({ text }) => text);
  return texts.length > 0 ? [{ kind: "text", title: "Limits of these scores", text: texts.join("\n") }] : [];
}
