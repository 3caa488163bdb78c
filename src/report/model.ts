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

export type Block =
  | { kind: "text"; text: string }
  | { kind: "facts"; facts: [label: string, value: string][] }
  | { kind: "list"; title: string; items: string[] }
  | { kind: "table"; title?: string; columns: Column[]; rows: string[][] }
  | { kind: "code"; title?: string; language?: string; text: string };

export interface Column {
  label: string;
  numeric?: boolean;
}

/** A block of labelled values, without those that are absent. */
export function facts(values: Record<string, string | number | null | undefined>): Block {
  const present = Object.entries(values).filter(([, value]) => value !== undefined && value !== null);
  return { kind: "facts", facts: present.map(([label, value]) => [label, String(value)]) };
}

/** Empty lists and tables are not shown. */
export function visibleBlocks({ blocks }: Report): Block[] {
  return blocks.filter((block) => ("items" in block ? block.items : "rows" in block ? block.rows : [block]).length > 0);
}

export function formatPlace({ file, line, column }: PublishedProblem): string {
  return [file, line, column].filter((part) => part !== undefined).join(":");
}
