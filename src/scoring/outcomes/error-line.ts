import type { RecordType, Row } from "../rows.ts";

/** A missed truth variant or a false call, from its line of a table of outcomes. What the table lacks is `.`. */
export interface ErrorLine {
  contig: string;
  position: string;
  ref: string;
  alt: string;
  type: RecordType;
  reason: string;
  truthGt: string;
  queryGt: string;
  qual: string;
  depth: string;
  /** Undefined when the table does not say. */
  strata?: { bins: string[]; has(stratum: string): boolean };
}

/** The stratifications among some rows, in the order that gives each its bit in the column `STRATA`. */
export function stratificationsOf(rows: readonly Row[]): string[] {
  return [...new Set(rows.map(({ stratum }) => stratum))].filter((name) => name !== "all" && !name.includes(":"));
}

export function errorLineParser(columns: string[], stratifications: string[]): (line: string) => ErrorLine {
  const named = ["TYPE", "REASON", "TRUTH_GT", "QUERY_GT", "QUAL", "DP", "STRATA"].map((it) => columns.indexOf(it));
  const strataOf = (text: string) => {
    const bins = text === "." ? [] : text.split(",");
    const bits = bins.at(-1)?.startsWith("0x") ? BigInt(bins.pop() ?? 0) : 0n;
    const has = (stratum: string) => {
      const bit = stratifications.indexOf(stratum);
      return bit < 0 ? bins.includes(stratum) : ((bits >> BigInt(bit)) & 1n) === 1n;
    };
    return { bins, has };
  };
  return (line) => {
    const fields = line.split("\t");
    const [contig = "", position = "", ref = "", alt = ""] = fields;
    const [stated, reason = ".", truthGt = ".", queryGt = ".", qual = ".", depth = ".", strata] = named.map(
      (at) => fields[at],
    );
    // A table with no `TYPE` is of single, normalised alleles.
    const type = (stated ?? (ref.length === alt.length ? "snv" : "indel")) as RecordType;
    return {
      ...{ contig, position, ref, alt, type, reason, truthGt, queryGt, qual, depth },
      strata: strata === undefined ? undefined : strataOf(strata),
    };
  };
}

export function spellVariant({ contig, position, ref, alt }: ErrorLine): string {
  const short = (bases: string) => (bases.length > 24 ? `${bases.slice(0, 12)}…(${bases.length} bases)` : bases);
  return `${contig}:${position} ${short(ref)}>${short(alt)}`;
}
