import { LF, TAB } from "../../formats/line-bytes.ts";
import type { VariantKind } from "../kinds.ts";
import { MATCHED, OUTCOME, OUTSIDE } from "../matchers/matcher.ts";
import { HET, HOM, type Variants } from "../reading/variants.ts";
import type { Explained } from "./explain.ts";
import { DEPTH, GT, type Label, type LineWriter, label, QUAL } from "./line-writer.ts";
import { Pairs } from "./pairs.ts";
import { NEAR_MISSES, REASON, REASONS } from "./reasons.ts";

const COLON = 0x3a;
const FORMATS = {
  GT: ["String", "Genotype"],
  BD: ["String", "Decision: TP, FP, FN, N for a record that was set aside, or UNK for one outside the regions"],
  BK: ["String", "Kind of match: gm for the genotype, am for an allele, lm for an error nearby"],
  BI: ["String", "The reason for the decision"],
  QQ: ["Float", "The record's QUAL"],
  DP: ["Integer", "Read depth"],
};

/** The header of the GA4GH benchmarking format. */
export function annotatedHeader(
  { header }: VariantKind,
  contigs: readonly (readonly [name: string, length?: number])[],
): string {
  return [
    "##fileformat=VCFv4.2",
    ...contigs.map(([name, length]) => `##contig=<ID=${name}${length === undefined ? "" : `,length=${length}`}>`),
    ...header,
    ...Object.entries(FORMATS).map(
      ([id, [type, text]]) => `##FORMAT=<ID=${id},Number=1,Type=${type},Description="${text}">`,
    ),
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tTRUTH\tQUERY\n",
  ].join("\n");
}

const NO_ID = label("\t.\t");
const BEFORE_INFO = label("\t.\t.\t");
const BEFORE_SAMPLES = label(`\t${Object.keys(FORMATS).join(":")}`);
const ABSENT = label("\t.:.:.:.:.:.");
const [SET_ASIDE, UNKNOWN] = [label(":N:.:."), label(":UNK:.:.")];
const KINDS: Record<number, string> = {
  ...Object.fromEntries(NEAR_MISSES.map((reason) => [REASON[reason], "lm"])),
  [REASON.wrong_genotype]: "am",
};
/** BD, BK and BI, by reason. */
const labels = (decision: string, kind?: string) =>
  REASONS.map((reason, index) => label(`:${decision}:${kind ?? KINDS[index] ?? "."}:${reason}`));
const [SAME_GENOTYPE, SAME_ALLELE, MISSED, FALSE] = [
  labels("TP", "gm"),
  labels("TP", "am"),
  labels("FN"),
  labels("FP"),
];
const OF_ONE_ALLELE = { [HET]: label("\t0/1"), [HOM]: label("\t1/1"), 0: label("\t./1") } as Record<number, Label>;

export interface AnnotatedLines {
  /** Records are as they were read, so that their GT still fits. */
  keepsRecords: boolean;
  comparesGenotypes: boolean;
}

/** A line for each record of either side, which two of one spelling share. */
export function writeAnnotated(
  out: LineWriter,
  contig: string,
  truth: Explained,
  query: Explained,
  lines: AnnotatedLines,
): void {
  const name = label(`${contig}\t`);
  for (const pairs = new Pairs(truth.variants, query.variants); pairs.next(); ) {
    const { record, call } = pairs;
    writeSite(out, name, (record >= 0 ? truth : query).variants, record >= 0 ? record : call);
    writeSample(out, truth, record, MISSED, lines);
    writeSample(out, query, call, FALSE, lines);
    out.byte(LF);
  }
}

function writeSite(out: LineWriter, contig: Label, variants: Variants, record: number): void {
  out.place(contig, variants.positions[record]!);
  out.text(NO_ID);
  out.alleles(variants, record);
  out.text(BEFORE_INFO);
  out.info(variants, record);
  out.text(BEFORE_SAMPLES);
}

function writeSample(out: LineWriter, side: Explained, record: number, wrong: Label[], lines: AnnotatedLines): void {
  if (record < 0) {
    out.text(ABSENT);
    return;
  }
  const { variants } = side;
  const marks = side.outcomes[record]!;
  const reason = side.reasons[record]!;
  const origin = variants.origins[record]!;
  if (lines.keepsRecords) out.note(TAB, variants, origin, GT);
  else out.text(OF_ONE_ALLELE[variants.flags[record]! & (HET | HOM)]!);
  const right = lines.comparesGenotypes && reason !== REASON.by_alleles ? SAME_GENOTYPE : SAME_ALLELE;
  out.text(
    marks === 0 ? SET_ASIDE : marks & OUTSIDE ? UNKNOWN : ((marks & OUTCOME) === MATCHED ? right : wrong)[reason]!,
  );
  out.note(COLON, variants, origin, QUAL, DEPTH);
}
