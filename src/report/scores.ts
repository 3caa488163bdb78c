import { formatCount, plural } from "../core/text.ts";
import { POOL } from "../scoring/bins.ts";
import { formatRatio, type Row } from "../scoring/rows.ts";
import type { Scores } from "../scoring/scores.ts";
import { ESTIMATES, TYPES } from "./figures.ts";
import type { Table } from "./model.ts";
import { MOST_PLAIN_ROWS, numeric, sampleColumn, table } from "./table.ts";

/** Chromium lays out a table of this many rows in about a second. */
const MOST_PAGE_ROWS = 5000;

export const isPooled = ({ sample = POOL }: { sample?: string }) => sample === POOL;
export const isSize = ({ stratum }: Row) => stratum.startsWith("size:");
/** No row of its stratum counts more types. */
export const isWidest = ({ type }: Row) => type === "all" || type === "sv";
const stratified = (rows: readonly Row[]) =>
  rows.filter((it) => it.stratum !== "all" && it.tp + (it.fp ?? 0) + it.fn > 0);

function rowsTable(title: string, rows: readonly Row[]): Table {
  return table(title, rows, {
    Sample: sampleColumn(rows),
    Callset: (it) => it.callset,
    Type: (it) => TYPES[it.type],
    Stratum: rows.some(({ stratum }) => stratum !== "all") && ((it) => it.stratum),
    TP: numeric((it) => it.tp),
    // Precision goes by the true calls, which differ from TP where one record spells several.
    "True calls": rows.some(({ tp, query_tp = tp }) => query_tp !== tp) && numeric((it) => it.query_tp ?? it.tp),
    FP: numeric((it) => it.fp),
    "FP (genotype)": rows.some((it) => it.fp_genotype !== undefined) && numeric((it) => it.fp_genotype ?? null),
    FN: numeric((it) => it.fn),
    ...ESTIMATES,
    F1: numeric((it) => formatRatio(it.f1)),
  });
}

export function totalsTable(rows: readonly Row[]): Table {
  const totals = rows.filter(({ stratum }) => stratum === "all");
  return rowsTable("Scores", totals);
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
  const shown = stratified(rows).filter((row) => isSize(row) || isWidest(row));
  return rowsTable("Scores by stratum", shown);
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
