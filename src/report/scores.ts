import { formatCount, plural } from "../core/text.ts";
import { findRow, formatRatio, type Row } from "../scoring/rows.ts";
import type { Scored } from "../scoring/scores.ts";
import { type LeftOut, type Scores, type SizeLimits, type Skipped, unscorableTruth } from "../scoring/scores.ts";
import type { Threshold } from "../scoring/thresholds.ts";
import type { Block, Estimate, Plot, Table } from "./model.ts";

const TYPES = { snv: "SNV", indel: "Indel", sv: "SV", all: "All" };
const SKIPPED: Record<keyof Skipped, string> = {
  filtered: "Filtered",
  not_carried: "Not carried",
  symbolic: "Symbolic",
  no_variant: "No variant",
  duplicate: "Duplicate",
  outside_regions: "Outside regions",
};

const numeric = (...labels: string[]) => labels.map((label) => ({ label, numeric: true }));
const isSize = ({ stratum }: Row) => stratum.startsWith("size:");
/** No row of its stratum counts more types. */
const isWidest = ({ type }: Row) => type === "all" || type === "sv";
const hasVariants = ({ tp, fp, fn }: Row) => tp + (fp ?? 0) + fn > 0;

function rowsTable(title: string, rows: readonly Row[], appendix = false): Table {
  const stratified = rows.some(({ stratum }) => stratum !== "all");
  const genotyped = rows.some(({ fp_genotype }) => fp_genotype !== undefined);
  const estimate = (row: Row, metric: "recall" | "precision") =>
    row[metric] === null
      ? "n/a"
      : `${formatRatio(row[metric])} (${formatRatio(row[`${metric}_low`])}–${formatRatio(row[`${metric}_high`])})`;
  return {
    kind: "table",
    title,
    appendix,
    columns: [
      ...["Callset", "Type", ...(stratified ? ["Stratum"] : [])].map((label) => ({ label })),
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
      row.callset,
      TYPES[row.type],
      ...(stratified ? [row.stratum] : []),
      ...[row.tp, row.fp, ...(genotyped ? [row.fp_genotype ?? null] : []), row.fn].map((count) =>
        count === null ? "n/a" : formatCount(count),
      ),
      estimate(row, "recall"),
      estimate(row, "precision"),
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

export function scorePlots(rows: readonly Row[], thresholds: readonly Threshold[] = []): Plot[] {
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
  thresholds: readonly Threshold[],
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

/** Where a matcher fell back on something simpler, or passed calls over. */
export function fallbackBlocks({ truth, callsets }: Scored): Block[] {
  return [
    { callset: "The truth", too_complex: undefined, by_alleles: truth?.by_alleles, beyond_size_limits: undefined },
    ...callsets,
  ]
    .flatMap(({ callset, by_alleles, beyond_size_limits, too_complex }) => [
      ...(by_alleles
        ? [`${callset} has ${plural(by_alleles, "record")} of higher ploidy or with no GT, matched by alleles alone.`]
        : []),
      ...(beyond_size_limits ? [describeSizeLimits(callset, beyond_size_limits)] : []),
      ...(too_complex
        ? [
            `${callset} has ${plural(too_complex.regions, "region")} with too many phasings to try, where only identical records matched: ${formatCount(too_complex.fn)} FN and ${formatCount(too_complex.fp)} FP lie there.`,
          ]
        : []),
    ])
    .map((text) => ({ kind: "text", text }));
}

/** What the scores do not cover. */
export function omissionBlocks(scored: Scored): Block[] {
  return [skippedTable(scored), ...unseenTruthBlocks(scored), ...fallbackBlocks(scored)];
}

export function skippedTable({ truth, callsets }: Scored): Table {
  const readings = [{ callset: "(truth)", ...truth }, ...callsets].flatMap(({ callset, records, skipped }) =>
    records === undefined || !skipped ? [] : [{ callset, records, skipped }],
  );
  const reasons = (Object.keys(SKIPPED) as (keyof Skipped)[]).filter((it) =>
    readings.some(({ skipped }) => skipped[it] > 0),
  );
  return {
    kind: "table",
    title: "Not counted",
    columns: [{ label: "Callset" }, ...numeric("Records read", ...reasons.map((reason) => SKIPPED[reason]))],
    rows: (reasons.length > 0 ? readings : []).map(({ callset, records, skipped }) => [
      callset,
      ...[records, ...reasons.map((reason) => skipped[reason])].map(formatCount),
    ]),
  };
}

/** The part of the truth that is in no row. */
export function unseenTruthBlocks(scored: Scored): Block[] {
  const { left_out, truth } = scored;
  const unscorable = unscorableTruth(scored);
  const example = scored.rows.some(({ type }) => type === "sv") ? "<CNV>" : "<DEL>";
  return [
    ...(left_out ? [describeLeftOut(left_out)] : []),
    ...(truth?.beyond_size_limits ? [describeSizeLimits("the truth", truth.beyond_size_limits)] : []),
    ...(unscorable
      ? [`No row counts ${plural(unscorable, "truth variant")} that cannot be scored, such as ${example}.`]
      : []),
  ].map((text) => ({ kind: "text", text }));
}

function describeSizeLimits(whose: string, { too_small, too_large }: SizeLimits): string {
  return `No row counts ${plural(too_small, "variant")} of ${whose} below the size limits, or ${formatCount(too_large)} above them.`;
}

function describeLeftOut({ confident_bases, truth_variants, truth_variants_at_most }: LeftOut): string {
  const count = truth_variants ?? truth_variants_at_most;
  const variants =
    count === undefined ? "" : ` and ${truth_variants === null ? "at most " : ""}${plural(count, "truth variant")}`;
  const unseen = confident_bases > 0 ? " Recall does not count what is missed there." : "";
  return `The effective regions leave out ${plural(confident_bases, "confident base")}${variants}.${unseen}`;
}
