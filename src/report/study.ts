import { type Agreement, findRow, type Row } from "../scoring/rows.ts";
import { detectionLimits } from "../scoring/statistics/detection-limit.ts";
import { formatEstimate, formatFigure, TYPES } from "./figures.ts";
import type { Table } from "./model.ts";
import { numeric, sampleColumn, table } from "./table.ts";

/** The figures of a validation report besides accuracy. A table with no rows is not shown. */
export function validationTables({ rows = [], agreement = [] }: { rows?: Row[]; agreement?: Agreement[] }): Table[] {
  return [agreementTable(agreement), detectionTable(rows)];
}

function agreementTable(pairs: readonly Agreement[]): Table {
  return table("Agreement between replicates", pairs, {
    Replicates: (it) => it.samples.join(", "),
    Callset: (it) => it.callset,
    Type: (it) => TYPES[it.type],
    Shared: numeric((it) => it.shared),
    "Other genotype": numeric((it) => (it.genotypes_compared ? it.other_genotype : "not compared")),
    "Only first": numeric((it) => it.only_first),
    "Only second": numeric((it) => it.only_second),
    "Agreement (95% CI)": numeric((it) => formatEstimate(it.agreement, [it.agreement_low, it.agreement_high])),
  });
}

function detectionTable(rows: readonly Row[]): Table {
  const limits = detectionLimits(rows);
  return table("Limit of detection (the lower bound of recall is at least 0.95 from here up)", limits, {
    Sample: sampleColumn(limits),
    Callset: (it) => it.callset,
    Type: (it) => TYPES[it.type],
    "Allele fraction": numeric((it) => String(it.fraction ?? "not reached")),
    "Recall there (95% CI)": numeric(({ stratum, fraction, ...key }) =>
      formatFigure(stratum === undefined ? undefined : findRow(rows, { ...key, stratum }), "recall"),
    ),
  });
}
