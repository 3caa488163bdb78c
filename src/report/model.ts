import type { PublishedProblem } from "../core/problems.ts";

/** What a command shows a person. Every string is plain text: each renderer escapes it for its own medium. */
export interface Report {
  /** The outcome, in a sentence. */
  title: string;
  outcome: "pass" | "fail" | "neutral";
  /** What a reader must know before anything else. */
  cautions?: string[];
  /** Under a page's title: what it is a report of. */
  subtitle?: string;
  /** At the foot of each printed sheet. */
  footer?: string;
  blocks: Block[];
  /** When set, a terminal gets exactly this, for piping. */
  plain?: string;
}

export type Block = TextBlock | Plot | Curves | Form;

/** What every medium can show. */
export type TextBlock =
  | Paragraph
  | { kind: "facts"; title?: string; facts: [label: string, value: string][] }
  | { kind: "list"; title: string; items: string[] }
  | Table
  | { kind: "code"; title?: string; language?: string; text: string };

export interface Paragraph {
  kind: "text";
  title?: string;
  text: string;
}

export interface Detail {
  text: string;
  items: string[];
}

export interface Table {
  kind: "table";
  title?: string;
  /** On a page, how to read it. */
  note?: string;
  columns: Column[];
  rows: string[][];
  /** For each row, the colour of its first cell on a page. The cell's text must say the same. */
  outcomes?: Report["outcome"][];
  /** For each row, what goes under it. */
  details?: Detail[][];
  /** For each row, its problem. Only a page has these, in place of a list of problems. */
  causes?: (Pick<PublishedProblem, "code" | "message" | "hint"> | undefined)[];
  /** Too long for a terminal or a summary: only a page has it, folded. */
  appendix?: boolean;
}

/** Proportions with their intervals. Only a page draws it, so a table must give the same figures. */
export interface Plot {
  kind: "plot";
  title: string;
  note?: string;
  panels: { title: string; groups: { label: string; points: Estimate[] }[] }[];
}

export interface Estimate {
  /** Names its row. A group's only point needs none. */
  label?: string;
  value: number;
  interval?: [low: number, high: number];
  /** The threshold that it is held to. */
  limit?: number;
  failed?: boolean;
}

/** Precision against recall, on the same axes in every panel. Only a page draws it. */
export interface Curves {
  kind: "curves";
  title: string;
  note?: string;
  /** What the styles of line stand for. There are two. */
  series: string[];
  panels: {
    title: string;
    lines: { series: string; label: string; points: [recall: number, precision: number][] }[];
  }[];
}

/** Lines to fill in by hand. Only a page has it. */
export interface Form {
  kind: "form";
  title: string;
  note?: string;
  fields: string[];
}

export interface Column {
  label: string;
  numeric?: boolean;
}

/** A block of labelled values, without those that are absent. */
export function facts(values: Record<string, string | number | null | undefined>, title?: string): Block {
  const present = Object.entries(values).filter(([, value]) => value !== undefined && value !== null);
  return { kind: "facts", title, facts: present.map(([label, value]) => [label, String(value)]) };
}

/** A block with nothing in it is not shown. */
export function pageBlocks({ blocks }: Pick<Report, "blocks">): Block[] {
  return blocks.filter((it) => entriesOf(it).length > 0);
}

function entriesOf(it: Block): unknown[] {
  return "items" in it
    ? it.items
    : "rows" in it
      ? it.rows
      : "panels" in it
        ? it.panels
        : "facts" in it
          ? it.facts
          : [it];
}

/** The blocks of a terminal or a summary. */
export function visibleBlocks(report: Report): TextBlock[] {
  return pageBlocks(report).filter(
    (it): it is TextBlock => !["plot", "curves", "form"].includes(it.kind) && !(it.kind === "table" && it.appendix),
  );
}

export function formatPlace({ file, line, column }: PublishedProblem): string {
  return [file, line, column].filter((part) => part !== undefined).join(":");
}
