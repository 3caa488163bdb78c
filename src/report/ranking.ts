import { groupsOf } from "../core/groups.ts";
import type { Check } from "../gate/checks.ts";
import { formatRatio, type Row } from "../scoring/rows.ts";
import { ESTIMATES, TYPES } from "./figures.ts";
import type { Table } from "./model.ts";
import { isPooled } from "./scores.ts";
import { numeric, table } from "./table.ts";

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
  const ranking = table("Callsets, best first", ranked.length > 1 ? ranked : [], {
    Rank: numeric(({ f1 }) => 1 + ranked.findIndex((it) => it.f1 === f1)),
    Callset: (it) => it.callset,
    F1: numeric((it) => formatRatio(it.f1)),
    ...ESTIMATES,
    "Failed checks": checks.length > 0 && numeric(failures),
  });
  const over = type === "all" ? "all variants" : `${TYPES[type ?? "all"]}s`;
  return { ...ranking, note: `By F1 over ${over}. Where intervals overlap, the order may be chance.` };
}

export function worstStrataTable(rows: readonly Row[]): Table {
  const strata = rows.filter((row) => isPooled(row) && row.stratum !== "all");
  const typed = strata.some(({ type }) => type !== "all") ? strata.filter(({ type }) => type !== "all") : strata;
  const worst = groupsOf(
    typed.filter(({ tp, fn, fp }) => tp + fn > 0 && fn + (fp ?? 0) > 0),
    ({ callset }) => callset,
  ).flatMap((own) => own.sort((a, b) => ceilingOf(a) - ceilingOf(b)).slice(0, WORST_STRATA));
  const listed = table("Worst strata", worst, {
    Callset: (it) => it.callset,
    Type: (it) => TYPES[it.type],
    Stratum: (it) => it.stratum,
    FN: numeric((it) => it.fn),
    FP: numeric((it) => it.fp),
    ...ESTIMATES,
  });
  return {
    ...listed,
    note: "For each callset, those in which the 95% interval of recall or of precision ends lowest.",
  };
}
