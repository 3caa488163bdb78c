import { TAB } from "../../formats/line-bytes.ts";
import { RECORD_TYPES } from "../bins.ts";
import type { ErrorStrata } from "../counting/error-strata.ts";
import type { VariantKind } from "../kinds.ts";
import { MATCHED, OUTCOME, OUTSIDE } from "../matchers/matcher.ts";
import type { Explained } from "./explain.ts";
import { DEPTH, FILTER, GT, type Label, type LineWriter, label } from "./line-writer.ts";
import { eachPair } from "./pairs.ts";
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
  const name = label(`${contig}\t`);
  const write = (side: Explained, record: number, matched: Label[] | false, unmatched: Label[] | false) => {
    const marks = side.outcomes[record]!;
    const texts = marks !== 0 && !(marks & OUTSIDE) && ((marks & OUTCOME) === MATCHED ? matched : unmatched);
    if (!texts) return;
    const own = side.variants.origins[record]!;
    const other = side.counterparts[record]!;
    const call = side === truth ? other : own;
    out.place(name, side.variants.positions[record]!);
    out.byte(TAB);
    out.alleles(side.variants, record);
    out.text(texts[side.reasons[record]! + lines.kind.typeOf(side.variants, record) * REASONS.length]!);
    if (side.reasons[record] === REASON.filtered)
      out.note(0x3a, (side === truth ? query : truth).variants, other, FILTER);
    out.note(TAB, truth.variants, side === truth ? own : other, GT);
    out.note(TAB, query.variants, call, GT, DEPTH);
    if (side.columns) for (const value of side.columns(record)) out.string(`\t${value ?? "."}`);
    const strata = texts === unmatched && lines.strata?.[side === truth ? "truth" : "query"](record);
    if (strata) out.string(`\t${strata}\n`);
    else out.text(NO_STRATA);
  };
  eachPair(truth.variants, query.variants, (record, call) => {
    if (record >= 0) write(truth, record, lines.countsRecords ? FOUND : SHARED, MISSED);
    if (call >= 0) write(query, call, lines.countsRecords && TRUE, lines.falseCalls && FALSE);
  });
}
