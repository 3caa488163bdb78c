import { formatCount, plural } from "../core/text.ts";
import { describeCallset } from "../scoring/rows.ts";
import { type LeftOut, type Scored, type SizeLimits, type Skipped, unscorableTruth } from "../scoring/scores.ts";
import type { Block, Paragraph, Table } from "./model.ts";
import { numeric, sampleColumn, table } from "./table.ts";

/** What is known of the files of one sample. */
export type Readings = Pick<Scored, "truth" | "left_out" | "callsets" | "rows"> & { sample?: string };

const SKIPPED: Record<keyof Skipped, string> = {
  filtered: "Filtered",
  not_carried: "Not carried",
  symbolic: "Symbolic",
  no_variant: "No variant",
  duplicate: "Duplicate",
  outside_regions: "Outside regions",
};

/** Where a matcher fell back on something simpler, or passed calls over. */
export function fallbackBlocks({ sample, truth, callsets }: Readings): Paragraph[] {
  return [
    { callset: "The truth", too_complex: undefined, by_alleles: truth?.by_alleles, beyond_size_limits: undefined },
    ...callsets,
  ]
    .map((it) => ({ ...it, callset: describeCallset({ sample, callset: it.callset }) }))
    .flatMap(({ callset, by_alleles, beyond_size_limits, too_complex }) => [
      ...(by_alleles
        ? [`${callset} has ${plural(by_alleles, "record")} of higher ploidy or with no GT, matched by alleles alone.`]
        : []),
      ...(beyond_size_limits ? [describeSizeLimits(callset, beyond_size_limits)] : []),
      ...(too_complex
        ? [
            `${callset} has ${plural(too_complex.regions, "region")} with too many phasings to try, where only identical records matched: ${formatCount(too_complex.fn)} FN and ${formatCount(too_complex.fp)} FP lie there.`,
          ]
        : []),
    ])
    .map((text) => ({ kind: "text", text }));
}

/** What the scores do not cover. */
export function omissionBlocks(scored: Scored): Block[] {
  return [skippedTable([scored]), ...unseenTruthBlocks(scored), ...fallbackBlocks(scored)];
}

export function skippedTable(samples: readonly Readings[]): Table {
  const readings = samples.flatMap(({ sample, truth, callsets }) =>
    [{ callset: "(truth)", ...truth }, ...callsets].flatMap(({ callset, records, skipped }) =>
      records === undefined || !skipped ? [] : [{ sample, callset, records, skipped }],
    ),
  );
  const reasons = (Object.keys(SKIPPED) as (keyof Skipped)[]).filter((it) =>
    readings.some(({ skipped }) => skipped[it] > 0),
  );
  return table("Not counted", reasons.length > 0 ? readings : [], {
    Sample: sampleColumn(readings),
    Callset: (it) => it.callset,
    "Records read": numeric((it) => it.records),
    ...Object.fromEntries(reasons.map((reason) => [SKIPPED[reason], numeric((it) => it.skipped[reason])])),
  });
}

/** The part of the truth that is in no row. */
export function unseenTruthBlocks(scored: Readings): Paragraph[] {
  const { sample, left_out, truth } = scored;
  const unscorable = unscorableTruth(scored);
  const example = scored.rows.some(({ type }) => type === "sv") ? "<CNV>" : "<DEL>";
  return [
    ...(left_out ? [describeLeftOut(left_out)] : []),
    ...(truth?.beyond_size_limits ? [describeSizeLimits("the truth", truth.beyond_size_limits)] : []),
    ...(unscorable
      ? [`No row counts ${plural(unscorable, "truth variant")} that cannot be scored, such as ${example}.`]
      : []),
  ].map((text) => ({ kind: "text", text: sample ? `${sample}: ${text}` : text }));
}

function describeSizeLimits(whose: string, { too_small, too_large }: SizeLimits): string {
  return `No row counts ${plural(too_small, "variant")} of ${whose} below the size limits, or ${formatCount(too_large)} above them.`;
}

function describeLeftOut({ confident_bases, truth_variants, truth_variants_at_most }: LeftOut): string {
  const count = truth_variants ?? truth_variants_at_most;
  const variants =
    count === undefined ? "" : ` and ${truth_variants === null ? "at most " : ""}${plural(count, "truth variant")}`;
  const unseen = confident_bases > 0 ? " Recall does not count what is missed there." : "";
  return `The effective regions leave out ${plural(confident_bases, "confident base")}${variants}.${unseen}`;
}
