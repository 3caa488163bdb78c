import { isUtf8 } from "node:buffer";
import * as z from "zod";
import { KiB, MiB } from "../../core/limits.ts";
import { fail } from "../../core/problems.ts";
import { countSchema } from "../../core/schemas.ts";
import { formatBytes, formatCount, quote } from "../../core/text.ts";
import type { SummaryFormat } from "../bundles/manifest.ts";
import { problem } from "./codes.ts";

const REPORT_LIMITS = { bytes: MiB, lines: 512, lineBytes: 4 * KiB };
const RESULT_LIMITS = { bytes: 8 * MiB, lines: 16_384 };

const place = { output: z.string(), path: z.string() };
const stateSchema = z.enum(["PASS", "WARN", "FAIL"]);

export const summarySchema = z.discriminatedUnion("format", [
  z.object({
    format: z.literal("fastqc-summary"),
    ...place,
    input: z.string().describe("The name of the file that FastQC read."),
    modules: z.array(z.object({ name: z.string(), state: stateSchema })),
  }),
  z.object({
    format: z.literal("samtools-flagstat"),
    ...place,
    counts: z.array(z.object({ name: z.string(), qc_passed: countSchema, qc_failed: countSchema })),
  }),
]);

export type Summary = z.output<typeof summarySchema>;

export interface Report {
  format: SummaryFormat;
  output: string;
  /** In the evidence folder. */
  path: string;
  size: number;
}

/** Parses the tools' own text reports. Sizes are judged before anything is read, and no archive is ever opened. */
export function summarise(reports: readonly Report[], read: (path: string) => Buffer): Summary[] {
  const total = { bytes: 0, lines: 0 };
  return reports.map((report) => {
    total.bytes += report.size;
    if (report.size > REPORT_LIMITS.bytes) tooLarge(report, `is over ${formatBytes(REPORT_LIMITS.bytes)}`);
    if (total.bytes > RESULT_LIMITS.bytes)
      tooLarge(report, `takes the summaries over ${formatBytes(RESULT_LIMITS.bytes)}`);
    const lines = linesOf(report, read(report.path));
    total.lines += lines.length;
    if (total.lines > RESULT_LIMITS.lines)
      tooLarge(report, `takes the summaries over ${formatCount(RESULT_LIMITS.lines)} lines`);
    return report.format === "fastqc-summary" ? fastqc(report, lines) : flagstat(report, lines);
  });
}

function linesOf(report: Report, bytes: Buffer): string[] {
  if (!isUtf8(bytes)) malformed(report, "is not UTF-8 text");
  const lines = bytes.toString().split(/\r?\n/);
  // Both tools end every line, so a report that does not was cut short.
  if (lines.pop() !== "" || lines.length === 0) malformed(report, "is empty or ends in the middle of a line");
  if (lines.length > REPORT_LIMITS.lines) tooLarge(report, `has over ${REPORT_LIMITS.lines} lines`);
  if (lines.some((line) => Buffer.byteLength(line) > REPORT_LIMITS.lineBytes))
    tooLarge(report, `has a line over ${formatBytes(REPORT_LIMITS.lineBytes)}`);
  return lines;
}

function fastqc(report: Report, lines: string[]): Summary {
  const rows = fieldsOf(
    report,
    lines,
    /^(PASS|WARN|FAIL)\t(\P{Cc}+)\t(\P{Cc}+)$/u,
    "a state, a module and a file name",
  );
  const modules = rows.map(([state, name]) => ({ name, state: stateSchema.parse(state) }));
  const [input = "", ...others] = new Set(rows.map(([, , file]) => file));
  if (others.length > 0) malformed(report, "is about more than one file");
  if (new Set(modules.map(({ name }) => name)).size < modules.length) malformed(report, "has a module twice");
  return { format: "fastqc-summary", output: report.output, path: report.path, input, modules };
}

function flagstat(report: Report, lines: string[]): Summary {
  // The closing brackets hold percentages, which follow from the counts; `(mapQ>=5)` is part of a name.
  const line = /^(\d{1,15}) \+ (\d{1,15}) ([\w ]+?(?: \(mapQ>=\d+\))?)(?: \((?!mapQ)[^()]*\))?$/;
  const counts = fieldsOf(report, lines, line, "two counts and a name").map(([passed, failed, name]) => ({
    name,
    qc_passed: Number(passed),
    qc_failed: Number(failed),
  }));
  if (!["in total", "mapped"].every((name) => counts.some((count) => count.name === name)))
    malformed(report, "lacks the total or the mapped count");
  return { format: "samtools-flagstat", output: report.output, path: report.path, counts };
}

function fieldsOf(report: Report, lines: string[], pattern: RegExp, shape: string): [string, string, string][] {
  return lines.map(
    (line, index) =>
      (pattern.exec(line)?.slice(1) as [string, string, string] | undefined) ??
      malformed(report, `does not have ${shape} on line ${index + 1}`, quote(line)),
  );
}

function malformed({ path, format }: Report, fault: string, excerpt?: string): never {
  const hint = `The bundle's \`summaries\` says that this output is a ${format}.`;
  return fail(problem("summary_malformed", `The summary ${quote(path)} ${fault}.`, { excerpt, hint }));
}

function tooLarge({ path }: Report, fault: string): never {
  return fail(problem("summary_too_large", `The summary ${quote(path)} ${fault}.`));
}
