import type { Sha256 } from "../../core/digest.ts";
import { fail, failIfAny } from "../../core/problems.ts";
import { problem as evidenceProblem } from "../../evidence/codes.ts";
import { LF, TAB } from "../../formats/line-bytes.ts";
import { readLines } from "../../formats/lines.ts";
import { overlaps, type Regions } from "../../formats/regions.ts";
import { MATCHER_TRAITS } from "../matchers/traits.ts";
import type { MatcherName } from "../options.ts";
import { keepsFirstBase, NO_ALLELE } from "../reading/letters.ts";
import type { RecordType } from "../rows.ts";
import { columnsOf } from "./table.ts";

const [T, F, N, Q] = [0x54, 0x46, 0x4e, 0x71];

/** A table of outcomes, and the hash that its evidence lists. */
export interface OutcomeTable {
  path: string;
  sha256: Sha256;
}

interface Visitors {
  columns?(names: string[]): void;
  /** Each truth variant, found or not. */
  truth?(block: Buffer, start: number, end: number): void;
  /** Each FN and FP. */
  error?(line: string): void;
}

/** Every version of the table starts with the same five columns. */
export async function readOutcomes({ path, sha256 }: OutcomeTable, visit: Visitors): Promise<void> {
  let isHeader = true;
  const { hashed, problems } = await readLines(path, { noFollow: true }, (block) => {
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      if (!isHeader && !visit.truth) {
        // Errors are few, and no line without an F is one.
        const letter = block.indexOf(F, start);
        if (letter < 0) return;
        start = block.lastIndexOf(LF, letter) + 1;
      }
      end = block.indexOf(LF, start);
      let outcome = start;
      for (let tabs = 0; tabs < 4 && outcome < end; outcome++) if (block[outcome] === TAB) tabs++;
      if (isHeader) visit.columns?.(block.toString("utf8", start, end).split("\t"));
      else if (block[outcome] !== T) visit.error?.(block.toString("utf8", start, end));
      // A TP is the truth's unless its side, which follows the outcome, is `query`.
      const isFound = block[outcome] === T && !(block[outcome + 2] === TAB && block[outcome + 3] === Q);
      if (isFound || block[outcome + 1] === N) visit.truth?.(block, start, end);
      isHeader = false;
    }
  });
  failIfAny(problems);
  if (hashed.sha256 !== sha256)
    fail(evidenceProblem("evidence_changed", "The file has changed since the run.", { file: path }));
}

/** A record's type, and whether the tally found it in a stratification, which the bases `from`–`to` alone decide. */
export function placeOfLine(line: string, matcher: MatcherName) {
  const fields = line.split("\t");
  const [contig = "", position, ref = "", alts = "", , , type] = fields;
  const { keepsRecords, kind } = MATCHER_TRAITS[matcher];
  const padded =
    keepsRecords &&
    alts.split(",").every((alt) => keepsFirstBase(ref.charCodeAt(0), alt.charCodeAt(0)) || NO_ALLELE.includes(alt));
  const statedEnd = fields[columnsOf(kind).indexOf("END")];
  const start = Number(position) - (padded ? 0 : 1);
  const end = statedEnd === undefined ? Number(position) - 1 + ref.length : Number(statedEnd);
  return {
    type: type as RecordType,
    contig,
    from: start < end ? start : start - 1,
    to: start < end ? end : start + 1,
    // An insertion lies between two bases, and in a region only when both do.
    liesIn: (regions: Regions) =>
      start < end
        ? overlaps(regions.get(contig), start, end)
        : [start - 1, start].every((at) => overlaps(regions.get(contig), at, at + 1)),
  };
}
