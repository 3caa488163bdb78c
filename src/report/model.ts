import type { PublishedProblem } from "../core/problems.ts";

/** What a command shows a person. Every string is plain text: each renderer escapes it for its own medium. */
export interface Report {
  /** The outcome, in a sentence. */
  title: string;
  outcome: "pass" | "fail" | "neutral";
  blocks: Block[];
  /** When set, a terminal gets exactly this, for piping. */
  plain?: string;
}

export type Block = TextBlock | Plot;

/** What every medium can show. */
export type TextBlock =
  | { kind: "text"; text: string }
  | { kind: "facts"; facts: [label: string, value: string][] }
  | { kind: "list"; title: string; items: string[] }
  | Table
  | { kind: "code"; title?: string; language?: string; text: string };

export interface Table {
  kind: "table";
  title?: string;
  columns: Column[];
  rows: string[][];
  /** For each row, the colour of its first cell on a page. The cell's text must say the same. */
  outcomes?: Report["outcome"][];
  /** Too long for a terminal or a summary: only a page has it, folded. */
  appendix?: boolean;
}

/** Proportions with their intervals. Only a page draws it, so a table must give the same figures. */
export interface Plot {
  kind: "plot";
  title: string;
  /** What the colours stand for. */
  series: string[];
  panels: { title: string; groups: { label: string; points: Estimate[] }[] }[];
}

export interface Estimate {
  series: string;
  value: number;
  low: number;
  high: number;
  /** The threshold that it is held to. */
  limit?: number;
}

export interface Column {
  label: string;
  numeric?: boolean;
}

/** A block of labelled values, without those that are absent. */
export function facts(values: Record<string, string | number | null | undefined>): Block {
  const present = Object.entries(values).filter(([, value]) => value !== undefined && value !== null);
  return { kind: "facts", facts: present.map(([label, value]) => [label, String(value)]) };
}

/** Empty lists, tables and plots are not shown. */
export function pageBlocks({ blocks }: Report): Block[] {
  return blocks.filter(
    (it) => ("items" in it ? it.items : "rows" in it ? it.rows : "panels" in it ? it.panels : [it]).length > 0,
  );
}

/** The blocks of a terminal or a summary. */
export function visibleBlocks(report: Report): TextBlock[] {
  return pageBlocks(report).filter(
    (it): it is TextBlock => it.kind !== "plot" && !(it.kind === "table" && it.appendix),
  );
}

export function formatPlace({ file, line, column }: PublishedProblem): string {
  return [file, line, column].filter((part) => part !== undefined).join(":");
}
