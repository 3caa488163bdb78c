import { own } from "../../core/text.ts";
import type { Counts } from "../rows.ts";
import { invalid, type Line, readTable, requireDistinct, sumCounts } from "./table.ts";

const TYPES = { SNP: "snv", INDEL: "indel" } as const;
const SIZES = { "1_5": "size:1-5", "6_15": "size:6-15", "16_PLUS": "size:16+" };
const COLUMNS = ["Type", "Filter", "TRUTH.TP", "TRUTH.FN", "QUERY.TOTAL", "QUERY.FP", "QUERY.UNK"];

/** The PASS rows of hap.py's `summary.csv` or `extended.csv`. Insertions, deletions and complex indels share a bin. */
export function readHappy(text: string): Counts[] {
  const isTotal = (line: Line, column: string) => (line.text(column) ?? "*") === "*";
  const lines = readTable(text, COLUMNS).filter(
    (line) => line.text("Filter") === "PASS" && isTotal(line, "Genotype") && isTotal(line, "QQ"),
  );
  requireDistinct(lines.map((line) => ["Type", "Subtype", "Subset"].map(line.text).join()));
  const parts = lines.flatMap((line): Counts[] => {
    const type = own(TYPES, line.text("Type")!);
    const size = own(SIZES, line.text("Subtype")?.slice(1) ?? "");
    if (!type) invalid("A row's Type is neither SNP nor INDEL.");
    if (!isTotal(line, "Subtype"))
      return size && isTotal(line, "Subset") ? [{ type, stratum: size, ...countsOf(line) }] : [];
    if (line.text("Subset") === "all") invalid('A stratification is named "all", which stands for the total.');
    const counts = { stratum: isTotal(line, "Subset") ? "all" : line.text("Subset")!, ...countsOf(line) };
    return [
      { type, ...counts },
      { type: "all", ...counts },
    ];
  });
  return sumCounts(parts);
}

/** hap.py matches haplotypes, so the true calls need not be as many as the truth variants found. */
function countsOf(line: Line) {
  const fp = line.count("QUERY.FP");
  const query_tp = line.count("QUERY.TOTAL") - fp - line.count("QUERY.UNK");
  if (query_tp < 0) invalid("QUERY.TOTAL is less than QUERY.FP and QUERY.UNK together.");
  return { tp: line.count("TRUTH.TP"), fp, fn: line.count("TRUTH.FN"), query_tp };
}
