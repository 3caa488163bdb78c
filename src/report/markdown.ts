import { KiB } from "../core/limits.ts";
import type { PublishedProblem } from "../core/problems.ts";
import { plural } from "../core/text.ts";
import { formatPlace, type Report, type Table, type TextBlock, visibleBlocks } from "./model.ts";

/** GitHub drops a job summary over 1 MiB. */
const MAX_SUMMARY_BYTES = 900 * KiB;
const MAX_ROWS = 300;

/** Text that Markdown, HTML, autolinks and mentions all leave alone, on one line, and that reorders none after it. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/\p{Cc}+/gu, " ")
    .replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd")
    .trim()
    .replace(/[\\`*_[\]<>&|~#!$@]|:(?=\/\/|\w+:)|(?<=www)\.|^[-+=]|(?<=^\d+)[.)](?= )/gi, "\\$&");
}

/** A job summary: the outcome, then the problems, then the details that fit. */
export function renderMarkdown(report: Report, problems: readonly PublishedProblem[] = [], usedBytes = 0): string {
  const mark = { pass: "✅ ", fail: "❌ ", neutral: "" }[report.outcome];
  const parts = [
    `## ${mark}${escapeMarkdown(report.title)}`,
    ...(report.cautions ?? []).map((text) => `> **${escapeMarkdown(text)}**`),
    ...problems.slice(0, MAX_ROWS).map(renderProblem),
    ...leftOut(problems.length, "problem"),
    ...visibleBlocks(report).flatMap((block) => [
      ...("title" in block && block.title ? [`### ${escapeMarkdown(block.title)}`] : []),
      ...renderBlock(block),
    ]),
  ];
  let room = MAX_SUMMARY_BYTES - usedBytes;
  const kept = parts.map((part) => {
    if (Buffer.byteLength(part) > room) return "_Left out: too long for a job summary._";
    room -= Buffer.byteLength(part);
    return part;
  });
  return `${kept.join("\n\n")}\n`;
}

function renderProblem(problem: PublishedProblem): string {
  const [first = "", ...rest] = problem.message.split("\n");
  const place = formatPlace(problem);
  const line = [place && `${place}:`, first, problem.hint].filter(Boolean).join(" ");
  return `**${escapeMarkdown(problem.code)}** ${escapeMarkdown(line)}${rest.length > 0 ? `\n\n${fence(rest.join("\n"))}` : ""}`;
}

function renderBlock(block: TextBlock): string[] {
  switch (block.kind) {
    case "text":
      return [escapeMarkdown(block.text)];
    case "code":
      return [fence(block.text, block.language)];
    case "facts":
      return [
        block.facts.map(([label, value]) => `- **${escapeMarkdown(label)}:** ${escapeMarkdown(value)}`).join("\n"),
      ];
    case "list": {
      const items = block.items.slice(0, MAX_ROWS).map((item) => `- ${escapeMarkdown(item)}`);
      return [items.join("\n"), ...leftOut(block.items.length, "item")];
    }
    case "table": {
      const { columns, rows: cells } = withDetailsColumn(block);
      const rows = [
        columns.map(({ label }) => escapeMarkdown(label)),
        columns.map(({ numeric }) => (numeric ? "--:" : "---")),
        ...cells.slice(0, MAX_ROWS).map((row) => row.map(escapeMarkdown)),
      ];
      return [rows.map((row) => `| ${row.join(" | ")} |`).join("\n"), ...leftOut(block.rows.length, "row")];
    }
  }
}

/** A Markdown table has no place under a row. */
function withDetailsColumn({ columns, rows, details }: Table): Pick<Table, "columns" | "rows"> {
  if (!details?.some(({ length }) => length > 0)) return { columns, rows };
  return {
    columns: [...columns, { label: "Details" }],
    rows: rows.map((row, index) => [
      ...row,
      (details[index] ?? []).map(({ text, items }) => `${text} ${items.join(", ")}`).join("; "),
    ]),
  };
}

function leftOut(count: number, noun: string): string[] {
  return count > MAX_ROWS ? [`_${plural(count - MAX_ROWS, `more ${noun}`)} not shown._`] : [];
}

/** A fence longer than any run of backticks inside it. */
function fence(text: string, language = "text"): string {
  const bar = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
  return `${bar}${language}\n${text.trimEnd()}\n${bar}`;
}
