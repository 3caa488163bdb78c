import { formatCount } from "../core/text.ts";
import { findRow, formatRatio, POOL, type Row } from "../scoring/rows.ts";
import type { Scores } from "../scoring/scores.ts";
import type { ThresholdFields } from "../scoring/thresholds.ts";
import type { Estimate, Plot, Table } from "./model.ts";
import { formatEstimate, labelled, numeric, sampleColumn, TYPES } from "./table-parts.ts";

const isSize = ({ stratum }: Row) => stratum.startsWith("size:");
/** No row of its stratum counts more types. */
const isWidest = ({ type }: Row) => type === "all" || type === "sv";
const hasVariants = ({ tp, fp, fn }: Row) => tp + (fp ?? 0) + fn > 0;

function rowsTable(title: string, rows: readonly Row[], appendix = false): Table {
  const stratified = rows.some(({ stratum }) => stratum !== "all");
  const genotyped = rows.some(({ fp_genotype }) => fp_genotype !== undefined);
  const samples = sampleColumn(rows);
  return {
    kind: "table",
    title,
    appendix,
    columns: [
      ...samples.columns,
      ...labelled("Callset", "Type", ...(stratified ? ["Stratum"] : [])),
      ...numeric(
        "TP",
        "FP",
        ...(genotyped ? ["FP (genotype)"] : []),
        "FN",
        "Recall (95% CI)",
        "Precision (95% CI)",
        "F1",
      ),
    ],
    rows: rows.map((row) => [
      ...samples.cells(row),
      row.callset,
      TYPES[row.type],
      ...(stratified ? [row.stratum] : []),
      ...[row.tp, row.fp, ...(genotyped ? [row.fp_genotype ?? null] : []), row.fn].map((count) =>
        count === null ? "n/a" : formatCount(count),
      ),
      formatEstimate(row.recall, row.recall_low, row.recall_high),
      formatEstimate(row.precision, row.precision_low, row.precision_high),
      formatRatio(row.f1),
    ]),
  };
}

export function totalsTable(rows: readonly Row[]): Table {
  return rowsTable(
    "Scores",
    rows.filter(({ stratum }) => stratum === "all"),
  );
}

/** On a page, an appendix with every row. Elsewhere, when asked for, one row for each stratum that holds anything. */
export function strataTable(rows: readonly Row[], { appendix }: { appendix: boolean }): Table {
  const shown = (row: Row) => appendix || (hasVariants(row) && (isSize(row) || isWidest(row)));
  return rowsTable(
    "Scores by stratum",
    rows.filter((row) => row.stratum !== "all" && shown(row)),
    appendix,
  );
}

/** Of a study, they show the pool. */
export function scorePlots(all: readonly Row[], limits: readonly ThresholdFields[] = []): Plot[] {
  const isPooled = ({ sample = POOL }: { sample?: string }) => sample === POOL;
  const [rows, thresholds] = [all.filter(isPooled), limits.filter(isPooled)];
  const series = [...new Set(rows.map(({ callset }) => callset))];
  const plot = (title: string, drawn: (row: Row) => boolean, labelOf: (row: Row) => string): Plot => {
    const keys = new Map(rows.filter(drawn).map((row) => [labelOf(row), row]));
    const panels = (["recall", "precision"] as const).map((metric) => ({
      title: `${metric === "recall" ? "Recall" : "Precision"}, with 95% interval`,
      groups: [...keys]
        .map(([label, key]) => ({
          label,
          points: series.flatMap((callset) => estimateOf(findRow(rows, { ...key, callset }), metric, thresholds)),
        }))
        .filter(({ points }) => points.length > 0),
    }));
    return { kind: "plot", title, series, panels: panels.filter(({ groups }) => groups.length > 0) };
  };
  const onlyTotals = rows.every(({ type }) => type === "all");
  return [
    plot(
      rows.some(({ type }) => type === "sv") ? "By size" : "By variant type and indel size",
      (row) => isSize(row) || (row.stratum === "all" && (onlyTotals || row.type !== "all")),
      (row) => (isSize(row) ? `${TYPES[row.type]} ${row.stratum.slice("size:".length)} bp` : TYPES[row.type]),
    ),
    plot(
      "By stratum",
      (row) => row.stratum !== "all" && isWidest(row) && !isSize(row),
      ({ stratum }) => stratum.replace(/^af:/, "AF "),
    ),
  ];
}

function estimateOf(
  row: Row | undefined,
  metric: "recall" | "precision",
  thresholds: readonly ThresholdFields[],
): Estimate[] {
  const [value, low, high] = [row?.[metric], row?.[`${metric}_low`], row?.[`${metric}_high`]];
  if (!row || value == null || low == null || high == null) return [];
  const limits = thresholds
    .filter((it) => it.metric === metric && it.type === row.type && (it.stratum ?? "all") === row.stratum)
    .flatMap(({ callset = row.callset, min }) => (callset === row.callset && min !== undefined ? [min] : []));
  return [{ series: row.callset, value, low, high, limit: limits.length > 0 ? Math.max(...limits) : undefined }];
}

/** Ends the first line of every report of scores. */
export function genotypeRemark({
  genotypes_compared,
  evaluator,
}: Partial<Pick<Scores, "genotypes_compared" | "evaluator">>): string {
  const compared = genotypes_compared ?? (evaluator === "allele-match" ? false : undefined);
  return compared === undefined
    ? "(genotypes as the evaluator judged them)"
    : `(genotypes ${compared ? "" : "not "}compared)`;
}
