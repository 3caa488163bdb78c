import { formatCount } from "../core/text.ts";
import { type Agreement, findRow, type Row } from "../scoring/rows.ts";
import { detectionLimits } from "../scoring/statistics/detection-limit.ts";
import type { Table } from "./model.ts";
import { formatEstimate, labelled, numeric, sampleColumn, TYPES } from "./table-parts.ts";

/** The figures of a validation report besides accuracy. A table with no rows is not shown. */
export function validationTables({ rows = [], agreement = [] }: { rows?: Row[]; agreement?: Agreement[] }): Table[] {
  return [agreementTable(agreement), detectionTable(rows)];
}

function agreementTable(pairs: readonly Agreement[]): Table {
  return {
    kind: "table",
    title: "Agreement between replicates",
    columns: [
      ...labelled("Replicates", "Callset", "Type"),
      ...numeric("Shared", "Other genotype", "Only first", "Only second", "Agreement (95% CI)"),
    ],
    rows: pairs.map((pair) => [
      pair.samples.join(", "),
      pair.callset,
      TYPES[pair.type],
      formatCount(pair.shared),
      pair.genotypes_compared ? formatCount(pair.other_genotype) : "not compared",
      formatCount(pair.only_first),
      formatCount(pair.only_second),
      formatEstimate(pair.agreement, pair.agreement_low, pair.agreement_high),
    ]),
  };
}

function detectionTable(rows: readonly Row[]): Table {
  const limits = detectionLimits(rows);
  const samples = sampleColumn(limits);
  return {
    kind: "table",
    title: "Limit of detection (the lower bound of recall is at least 0.95 from here up)",
    columns: [
      ...samples.columns,
      ...labelled("Callset", "Type"),
      ...numeric("Allele fraction", "Recall there (95% CI)"),
    ],
    rows: limits.map(({ stratum, fraction, ...key }) => {
      const bin = stratum === undefined ? undefined : findRow(rows, { ...key, stratum });
      return [
        ...samples.cells(key),
        key.callset,
        TYPES[key.type],
        fraction === null ? "not reached" : String(fraction),
        bin ? formatEstimate(bin.recall, bin.recall_low, bin.recall_high) : "n/a",
      ];
    }),
  };
}
