import { groupsOf } from "../core/groups.ts";
import { formatCount } from "../core/text.ts";
import type { Check } from "../gate/checks.ts";
import { formatRatio, type Row } from "../scoring/rows.ts";
import type { Table } from "./model.ts";
import { isPooled } from "./scores.ts";
import { formatEstimate, labelled, numeric, TYPES } from "./table-parts.ts";

const WORST_STRATA = 3;

/** How good a row can be at best. Ranked by this, a stratum of two variants is not the worst by bad luck, nor one of none. */
export function ceilingOf({ recall_high, precision_high }: Row): number {
  return recall_high === null ? 1 : Math.min(recall_high, precision_high ?? 1);
}

/** By the F1 of the widest type that the evaluator reports. One callset has no ranking. */
export function rankingTable(rows: readonly Row[], checks: readonly Check[]): Table {
  const totals = rows.filter((row) => isPooled(row) && row.stratum === "all");
  const type = totals.some((it) => it.type === "all") ? "all" : totals[0]?.type;
  const ranked = totals.filter((it) => it.type === type).sort((a, b) => (b.f1 ?? -1) - (a.f1 ?? -1));
  const failures = ({ callset }: Row) => checks.filter((it) => !it.passed && it.callset === callset).length;
  const rankOf = ({ f1 }: Row) => 1 + ranked.findIndex((it) => it.f1 === f1);
  const judged = checks.length > 0;
  return {
    kind: "table",
    title: "Callsets, best first",
    note: `By F1 over ${type === "all" ? "all variants" : `${TYPES[type ?? "all"]}s`}. Where intervals overlap, the order may be chance.`,
    columns: [
      ...numeric("Rank"),
      ...labelled("Callset"),
      ...numeric("F1", "Recall (95% CI)", "Precision (95% CI)", ...(judged ? ["Failed checks"] : [])),
    ],
    rows: (ranked.length > 1 ? ranked : []).map((row) => [
      String(rankOf(row)),
      row.callset,
      formatRatio(row.f1),
      formatEstimate(row.recall, row.recall_low, row.recall_high),
      formatEstimate(row.precision, row.precision_low, row.precision_high),
      ...(judged ? [formatCount(failures(row))] : []),
    ]),
  };
}

export function worstStrataTable(rows: readonly Row[]): Table {
  const strata = rows.filter((row) => isPooled(row) && row.stratum !== "all");
  const typed = strata.some(({ type }) => type !== "all") ? strata.filter(({ type }) => type !== "all") : strata;
  const worst = groupsOf(
    typed.filter(({ tp, fn, fp }) => tp + fn > 0 && fn + (fp ?? 0) > 0),
    ({ callset }) => callset,
  ).flatMap((own) => own.sort((a, b) => ceilingOf(a) - ceilingOf(b)).slice(0, WORST_STRATA));
  return {
    kind: "table",
    title: "Worst strata",
    note: "For each callset, those in which the 95% interval of recall or of precision ends lowest.",
    columns: [
      ...labelled("Callset", "Type", "Stratum"),
      ...numeric("FN", "FP", "Recall (95% CI)", "Precision (95% CI)"),
    ],
    rows: worst.map((row) => [
      row.callset,
      TYPES[row.type],
      row.stratum,
      formatCount(row.fn),
      row.fp === null ? "n/a" : formatCount(row.fp),
      formatEstimate(row.recall, row.recall_low, row.recall_high),
      formatEstimate(row.precision, row.precision_low, row.precision_high),
    ]),
  };
}
