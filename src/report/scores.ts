import { formatCount, plural } from "../core/text.ts";
import { formatRatio, POOL, type Row } from "../scoring/rows.ts";
import type { Scores } from "../scoring/scores.ts";
import type { Table } from "./model.ts";
import { formatEstimate, labelled, MOST_PLAIN_ROWS, numeric, sampleColumn, TYPES } from "./table-parts.ts";

/** Chromium lays out a table of this many rows in about a second. */
const MOST_PAGE_ROWS = 5000;

export const isPooled = ({ sample = POOL }: { sample?: string }) => sample === POOL;
export const isSize = ({ stratum }: Row) => stratum.startsWith("size:");
/** No row of its stratum counts more types. */
export const isWidest = ({ type }: Row) => type === "all" || type === "sv";
const stratified = (rows: readonly Row[]) =>
  rows.filter((it) => it.stratum !== "all" && it.tp + (it.fp ?? 0) + it.fn > 0);

function rowsTable(title: string, rows: readonly Row[]): Table {
  const hasStrata = rows.some(({ stratum }) => stratum !== "all");
  const genotyped = rows.some(({ fp_genotype }) => fp_genotype !== undefined);
  // Precision goes by the true calls, which differ from TP where one record spells several.
  const twoSided = rows.some(({ tp, query_tp = tp }) => query_tp !== tp);
  const samples = sampleColumn(rows);
  return {
    kind: "table",
    title,
    columns: [
      ...samples.columns,
      ...labelled("Callset", "Type", ...(hasStrata ? ["Stratum"] : [])),
      ...numeric(
        "TP",
        ...(twoSided ? ["True calls"] : []),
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
      ...(hasStrata ? [row.stratum] : []),
      ...[
        row.tp,
        ...(twoSided ? [row.query_tp ?? row.tp] : []),
        row.fp,
        ...(genotyped ? [row.fp_genotype ?? null] : []),
        row.fn,
      ].map((count) => (count === null ? "n/a" : formatCount(count))),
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

/** The scores of a study's pool, and then those of its samples. */
export function totalsTables(rows: readonly Row[]): Table[] {
  const bySample = totalsTable(rows.filter((row) => !isPooled(row)));
  return [
    totalsTable(rows.filter(isPooled)),
    { ...bySample, title: "Scores by sample", appendix: bySample.rows.length > MOST_PLAIN_ROWS },
  ];
}

/** One row for each stratum that holds anything. */
export function strataTable(rows: readonly Row[]): Table {
  return rowsTable(
    "Scores by stratum",
    stratified(rows).filter((row) => isSize(row) || isWidest(row)),
  );
}

/** As much detail as a page can hold. */
export function strataAppendix(rows: readonly Row[]): Table {
  const all = stratified(rows);
  const pooled = all.filter(isPooled);
  const typed = pooled.filter(({ type }) => type !== "all");
  const shown = [all, pooled, typed].find(({ length }) => length <= MOST_PAGE_ROWS) ?? typed.slice(0, MOST_PAGE_ROWS);
  const note = `These are ${formatCount(shown.length)} of ${plural(all.length, "row")}. The evidence's scores.json has them all.`;
  return { ...rowsTable("Scores by stratum", shown), appendix: true, note: shown === all ? undefined : note };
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
