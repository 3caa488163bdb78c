import type { PublishedProblem } from "../core/problems.ts";
import { type Column, formatPlace, type Report, type TextBlock, visibleBlocks } from "./model.ts";

export type Paint = (style: "bold" | "dim" | "red" | "green" | "yellow", text: string) => string;

export const unpainted: Paint = (_, text) => text;

/** Users' text can neither move the cursor nor, in a runner's log, start a workflow command. */
export function inert(text: string): string {
  return text
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (control) => (control === "\r" ? "" : "\ufffd"))
    .replace(/^([^\S\n\u2028\u2029]*):(?=:)/gm, "$1\\:")
    .replaceAll("##[", "##\\[");
}

/** A piece of a tool's output as whole, marked lines, so that two pieces cannot join into a workflow command. */
export function quoteToolOutput(text: string): string {
  return `${inert(text).replace(/\n$/, "").replace(/^/gm, "| ")}\n`;
}

const cell = (text: string): string => inert(text).replace(/[\n\t]/g, " ");

export function renderTerminal(report: Report, paint: Paint): string {
  if (report.plain !== undefined) return report.plain;
  const mark = { pass: paint("green", "✔ "), fail: paint("red", "✘ "), neutral: "" }[report.outcome];
  const blocks = visibleBlocks(report).map((block) => {
    const title = "title" in block && block.title ? [paint("bold", cell(block.title))] : [];
    return [...title, ...blockLines(block, paint)].join("\n");
  });
  const cautions = (report.cautions ?? []).map((text) => paint("yellow", cell(text)));
  return `${[mark + paint("bold", cell(report.title)), ...cautions, ...blocks].join("\n\n")}\n`;
}

function blockLines(block: TextBlock, paint: Paint): string[] {
  switch (block.kind) {
    case "text":
    case "code":
      return [inert(block.text.trimEnd())];
    case "list":
      return block.items.map((item) => `  - ${cell(item)}`);
    case "facts":
      return align(block.facts, []);
    case "table": {
      const [head = "", ...rows] = align([block.columns.map(({ label }) => label), ...block.rows], block.columns);
      const under = (index: number) =>
        (block.details?.[index] ?? []).flatMap(({ text, items }) => [
          `    ${cell(text)}`,
          ...items.map((it) => `      ${cell(it)}`),
        ]);
      return [paint("dim", head), ...rows.flatMap((row, index) => [row, ...under(index)])];
    }
  }
}

function align(table: string[][], columns: Column[]): string[] {
  const rows = table.map((row) => row.map(cell));
  const widths = (rows[0] ?? []).map((_, at) => rows.reduce((width, row) => Math.max(width, row[at]?.length ?? 0), 0));
  const pad = (text: string, at: number) => text[columns[at]?.numeric ? "padStart" : "padEnd"](widths[at] ?? 0);
  return rows.map((row) => `  ${row.map(pad).join("  ")}`.trimEnd());
}

export function renderProblem(problem: PublishedProblem, level: "error" | "warning", paint: Paint): string {
  const place = formatPlace(problem);
  const [first = "", ...rest] = inert(problem.message).trimEnd().split("\n");
  return [
    `${paint(level === "error" ? "red" : "yellow", level)} ${place && `${cell(place)}: `}${first} ${paint("dim", `[${problem.code}]`)}`,
    ...rest.map((line) => `  | ${line}`),
    ...(problem.hint ? [`  ${paint("dim", "hint:")} ${cell(problem.hint)}`] : []),
    "",
  ].join("\n");
}
