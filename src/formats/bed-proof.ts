import { basename } from "node:path";
import type { Problem } from "../core/problems.ts";
import { plural, quote, some } from "../core/text.ts";
import type { Bed } from "./bed.ts";
import { problem } from "./codes.ts";
import { RENAME_HINT, respelling, someContigs } from "./contig-names.ts";
import { countBases, countIntervals, intersect, type Regions, sameRegions, subtract } from "./regions.ts";

const SHOWN_INTERVALS = 5;
const SHOWN_CONTIGS = 10;

/** Holds a BED against the reference's contigs and their lengths. */
export function contigProblems({ path, mentions }: Bed, contigs: ReadonlyMap<string, number>): Problem[] {
  const unknown = [...mentions.keys()].filter((name) => !contigs.has(name));
  const past = [...mentions].filter(([name, { furthestEnd }]) => furthestEnd > (contigs.get(name) ?? Infinity));
  const problems = past.slice(0, SHOWN_CONTIGS).map(([name, { furthestEnd, furthestLine }]) => {
    const message = `An interval ends at ${furthestEnd}, and ${quote(name)} is only ${contigs.get(name)} bases long.`;
    const hint = "Check that the BED was made for this assembly.";
    return problem("bed_past_contig_end", message, { file: path, line: furthestLine, hint });
  });
  if (unknown[0] === undefined) return problems;
  const [ours = unknown[0], theirs] = respelling(unknown, contigs.keys()) ?? [];
  const instead = theirs ? `It calls ${quote(ours)} ${quote(theirs)}.` : `It has ${someContigs(contigs.keys())}.`;
  const details = { file: path, line: mentions.get(ours)?.firstLine, hint: RENAME_HINT };
  return [
    problem("bed_unknown_contig", `The reference lacks ${someContigs(unknown)}. ${instead}`, details),
    ...problems,
  ];
}

/** Proves that the effective BED covers exactly the bases that all the sources cover, and that there are some. */
export function proofProblems(effective: Bed, sources: readonly Bed[]): Problem[] {
  const expected = intersect(sources.map(({ regions }) => regions));
  if (expected.size === 0) return [emptyIntersection(sources)];
  if (sameRegions(expected, effective.regions)) return [];
  const extra = subtract(effective.regions, expected);
  const lacking = subtract(expected, effective.regions);
  const widened = sources.find((bed) => intersect([extra, bed.widened]).size > 0);
  const sentences = [
    `The effective BED is not the intersection of ${sources.map(nameOf).join(" and ")}.`,
    extra.size > 0 && `It has ${describe(extra, "outside the intersection")}.`,
    lacking.size > 0 && `It lacks ${describe(lacking, "of the intersection")}.`,
    widened && `${nameOf(widened)} has a zero-length interval there. That covers no base, but bedtools widens it.`,
  ];
  const hint = "Write it with `benchlock regions`, then run `benchlock pin --update PLAN`.";
  return [problem("bed_not_intersection", sentences.filter(Boolean).join("\n"), { file: effective.path, hint })];
}

/** Says why these BEDs share no base. */
export function emptyIntersection(beds: readonly Bed[]): Problem {
  const empty = beds.find(({ regions }) => regions.size === 0);
  if (empty) return problem("bed_empty_intersection", `${nameOf(empty)} covers no base.`, { file: empty.path });
  const styles = beds.map((bed) => `${nameOf(bed)} names ${someContigs(bed.regions.keys())}.`);
  const respelled = beds.some((a) => beds.some((b) => respelling(a.regions.keys(), b.regions.keys())));
  return problem("bed_empty_intersection", ["The BED files have no base in common.", ...styles].join("\n"), {
    file: beds[0]?.path,
    hint: respelled ? RENAME_HINT : "Check that they describe the same sample and assembly.",
  });
}

function nameOf({ path }: Bed): string {
  return quote(basename(path));
}

function describe(regions: Regions, where: string): string {
  const first: string[] = [];
  for (const [contig, intervals] of regions)
    for (let at = 0; at < intervals.length && first.length < SHOWN_INTERVALS; at += 2)
      first.push(`${contig} ${intervals[at]} ${intervals[at + 1]}`);
  const count = plural(countIntervals(regions), "interval");
  return `${plural(countBases(regions), "base")} ${where}, in ${count}, first: ${some(first, SHOWN_INTERVALS)}`;
}
