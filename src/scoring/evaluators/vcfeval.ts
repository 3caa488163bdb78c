import type { Counts } from "../rows.ts";
import { invalid, readTable } from "./table.ts";

const COLUMNS = ["Threshold", "True-pos-baseline", "True-pos-call", "False-pos", "False-neg"];

/** vcfeval's `summary.txt`, which has one row for all types. Its other row's threshold was tuned on the truth. */
export function readVcfeval(text: string): Counts[] {
  const total = { type: "all", stratum: "all" } as const;
  if (text.startsWith("0 total baseline variants")) return [{ ...total, tp: 0, fp: null, fn: 0 }];
  const spaced = text
    .replace(/^-+ *$/gm, "")
    .replace(/[ \t]+/g, " ")
    .replace(/^ | $/gm, "");
  const [line, second] = readTable(spaced, COLUMNS, { delimiter: " " }).filter((it) => it.text("Threshold") === "None");
  if (!line || second) invalid("The summary must have one row whose threshold is None.");
  return [
    {
      ...total,
      tp: line.count("True-pos-baseline"),
      fp: line.count("False-pos"),
      fn: line.count("False-neg"),
      query_tp: line.count("True-pos-call"),
    },
  ];
}
