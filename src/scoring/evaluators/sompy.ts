import { own } from "../../core/text.ts";
import type { Counts } from "../rows.ts";
import { readTable, requireDistinct } from "./table.ts";

const TYPES = { SNVs: "snv", indels: "indel", records: "all" } as const;

/** som.py's `stats.csv`, with its allele-fraction rows, such as `SNVs.0.100000-0.200000`. */
export function readSompy(text: string): Counts[] {
  const lines = readTable(text, ["type", "tp", "fp", "fn"]);
  requireDistinct(lines.map((line) => line.text("type")!));
  return lines.flatMap((line) => {
    const [, name = "", low, high] = /^(\w+)(?:\.([\d.]+)-([\d.]+))?$/.exec(line.text("type")!) ?? [];
    const type = own(TYPES, name);
    const stratum = low ? `af:${Number(low)}-${Number(high)}` : "all";
    return type ? [{ type, stratum, tp: line.count("tp"), fp: line.count("fp"), fn: line.count("fn") }] : [];
  });
}
