import { TAB } from "../../formats/line-bytes.ts";
import { RECORD_TYPES } from "../bins.ts";
import type { ErrorStrata } from "../counting/error-strata.ts";
import type { VariantKind } from "../kinds.ts";
import { MATCHED, OUTCOME, OUTSIDE } from "../matchers/matcher.ts";
import type { Explained } from "./explain.ts";
import { DEPTH, FILTER, GT, type Label, type LineWriter, label } from "./line-writer.ts";
import { Pairs } from "./pairs.ts";
import { REASON, REASONS } from "./reasons.ts";

const COLUMNS = "#CHROM POS REF ALT OUTCOME SIDE TYPE REASON TRUTH_GT QUERY_GT QUAL DP".split(" ");
export const columnsOf = ({ columns }: VariantKind): string[] => [...COLUMNS, ...columns, "STRATA"];

/** OUTCOME, SIDE, TYPE and REASON: by type, and within that by reason. */
const labels = (outcome: string, side: string) =>
  RECORD_TYPES.flatMap((type) => REASONS.map((reason) => label(`\t${outcome}\t${side}\t${type}\t${reason}`)));
const SHARED = labels("TP", "both");
const [FOUND, MISSED] = [labels("TP", "truth"), labels("FN", "truth")];
const [TRUE, FALSE] = [labels("TP", "query"), labels("FP", "query")];

const NO_STRATA = label("\t.\n");

export interface TableLines {
  kind: VariantKind;
  /** Matched records get a line on each side. Otherwise the truth's line stands for both. */
  countsRecords: boolean;
  falseCalls: boolean;
  /** Only errors say where they are counted: they are few, and every change between two runs is an error in one. */
  strata?: Record<"truth" | "query", ErrorStrata>;
}

/** A line for each record that is in the rows. The truth's lines come in an order that no call can change. */
export function writeTable(
  out: LineWriter,
  contig: string,
  truth: Explained,
  query: Explained,
  lines: TableLines,
): void {
  const { kind, countsRecords, falseCalls, strata } = lines;
  const table = { out, name: label(`${contig}\t`), kind, truth, query, strata };
  for (const pairs = new Pairs(truth.variants, query.variants); pairs.next(); ) {
    if (pairs.record >= 0) writeLine(table, truth, pairs.record, countsRecords ? FOUND : SHARED, MISSED);
    if (pairs.call >= 0) writeLine(table, query, pairs.call, countsRecords && TRUE, falseCalls && FALSE);
  }
}

interface Table extends Pick<TableLines, "kind" | "strata"> {
  out: LineWriter;
  name: Label;
  truth: Explained;
  query: Explained;
}

function writeLine(
  { out, name, kind, truth, query, strata }: Table,
  side: Explained,
  record: number,
  matched: Label[] | false,
  unmatched: Label[] | false,
): void {
  const marks = side.outcomes[record]!;
  const texts = marks !== 0 && !(marks & OUTSIDE) && ((marks & OUTCOME) === MATCHED ? matched : unmatched);
  if (!texts) return;
  const ofTruth = side === truth;
  const own = side.variants.origins[record]!;
  const other = side.counterparts[record]!;
  const reason = side.reasons[record]!;
  out.place(name, side.variants.positions[record]!);
  out.byte(TAB);
  out.alleles(side.variants, record);
  out.text(texts[reason + kind.typeOf(side.variants, record) * REASONS.length]!);
  if (reason === REASON.filtered) out.note(0x3a, (ofTruth ? query : truth).variants, other, FILTER);
  out.note(TAB, truth.variants, ofTruth ? own : other, GT);
  out.note(TAB, query.variants, ofTruth ? other : own, GT, DEPTH);
  if (side.columns) for (const value of side.columns(record)) out.string(`\t${value ?? "."}`);
  const counted = texts === unmatched && (ofTruth ? strata?.truth : strata?.query)?.(record);
  if (counted) out.string(`\t${counted}\n`);
  else out.text(NO_STRATA);
}
