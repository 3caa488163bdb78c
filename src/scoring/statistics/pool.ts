import { groupsOf } from "../../core/groups.ts";
import { POOL } from "../bins.ts";
import { toRow } from "../counting/intervals.ts";
import type { Row } from "../rows.ts";

/** For each callset, type and stratum, the row whose counts are the sums of the samples'. */
export function pooledRows(rows: readonly Row[]): Row[] {
  return groupsOf(rows, ({ callset, type, stratum }) => [callset, type, stratum]).map((parts) => {
    const [{ callset, type, stratum }] = parts;
    const sum = (count: (row: Row) => number | null | undefined) =>
      parts.reduce((total, row) => total + (count(row) ?? 0), 0);
    const counts = {
      tp: sum(({ tp }) => tp),
      fp: parts.some(({ fp }) => fp === null) ? null : sum(({ fp }) => fp),
      fn: sum(({ fn }) => fn),
      ...(parts.some((row) => "query_tp" in row) && { query_tp: sum((row) => row.query_tp ?? row.tp) }),
      ...(parts.every((row) => "fp_genotype" in row) && { fp_genotype: sum((row) => row.fp_genotype) }),
    };
    return { sample: POOL, ...toRow(callset, { type, stratum, ...counts }) };
  });
}
