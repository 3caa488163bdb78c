import type { Problem } from "../core/problems.ts";
import { formatCount, quote } from "../core/text.ts";
import { problem } from "./codes.ts";
import { MAX_POSITION } from "./regions.ts";

export interface BedRecord {
  contig: string;
  start: number;
  end: number;
}

/** Blank lines, comments, browser settings and a row of column names. */
const NOT_DATA = /^($|#|(track|browser)(\s|$)|\S+\s+(chrom)?start\s+(chrom)?(end|stop)(\s|$))/i;

/** What one line of a BED means: an interval, a problem, or nothing. */
export function parseBedLine(line: string): BedRecord | Problem | undefined {
  const text = line.trim();
  const [contig = "", ...columns] = fieldsOf(text);
  const [start, end] = columns.slice(0, 2).map((column) => (/^\d+$/.test(column) ? Number(column) : undefined));
  const excerpt = quote(text);
  if (start === undefined || end === undefined || contig.startsWith("#")) {
    const message = "The line is not a contig, a start and an end.";
    return NOT_DATA.test(text) ? undefined : problem("bed_syntax", message, { excerpt, hint: hintFor(text, columns) });
  }
  if (start > end) {
    const hint = "Put the lower coordinate first, on either strand.";
    return problem("bed_start_after_end", "The interval starts after it ends.", { excerpt, hint });
  }
  if (end > MAX_POSITION)
    return problem("bed_syntax", `A coordinate is above ${formatCount(MAX_POSITION)}, the limit.`, { excerpt });
  return { contig, start, end };
}

/** Tabs and spaces both separate, except that `1 500` between tabs is one badly written number and not two. */
function fieldsOf(text: string): string[] {
  return /^[^\t]+\t(\d+\t)?\d{1,3}( \d{3})+(\t|$)/.test(text) && text.split("\t").length > 2
    ? text.split("\t")
    : text.split(/[ \t]+/);
}

function hintFor(text: string, columns: string[]): string {
  if (text.startsWith("@")) return "This is a Picard interval list. Convert it with IntervalListToBed.";
  if (/^\S+:\d+-\d+$/.test(text)) return "Write three columns, and take 1 from the start: BED counts from 0.";
  if (columns.length < 2) return "Separate the three columns with tabs.";
  if (columns.slice(0, 2).some((column) => /^[\d.]+e\+?\d+$/i.test(column)))
    return "Write coordinates in full, with no exponent. In R: options(scipen = 99).";
  return "Coordinates are whole numbers from 0, in digits alone. Start a header line with #.";
}
