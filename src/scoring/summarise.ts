import type { Problem } from "../core/problems.ts";
import { plural, some } from "../core/text.ts";
import type { Bed } from "../formats/bed.ts";
import { countBases, subtract } from "../formats/regions.ts";
import { problem } from "./codes.ts";
import { curvesOf } from "./counting/curve.ts";
import { type Extras, talliedRows } from "./counting/tally.ts";
import type { Matched } from "./match-sets.ts";
import { MATCHER_TRAITS } from "./matchers/traits.ts";
import type { MatcherName } from "./options.ts";
import type { VariantSet } from "./reading/variant-set.ts";
import type { Callset, ScoreRequest } from "./request.ts";
import type { Counts, Row } from "./rows.ts";
import type { CallsetSummary, LeftOut, Reading, Scored } from "./scores.ts";

type SetCounts = Pick<VariantSet, "records" | "skipped"> & { unranked: boolean };

export interface CallsetResult extends Matched {
  callset: Callset;
  matcher: MatcherName;
  truth: SetCounts;
  query: SetCounts;
  required?: SetCounts;
}

/** Turns counts into scores. `all` has a result even when there is no callset, for what it says of the truth. */
export function summarise(
  { options, strata, regions, confident, callsets }: ScoreRequest,
  all: CallsetResult[],
  toRow: (callset: string, counts: Counts) => Row,
): Scored & { warnings: Problem[] } {
  const first = all[0]!;
  const traits = MATCHER_TRAITS[first.matcher];
  const results = callsets.length > 0 ? all : [];
  // Callsets that pick different samples have different truths. The gate must hear of the worst.
  const most = (count: keyof Extras) => Math.max(...all.map(({ tally }) => tally.truth[count]));
  return {
    genotypes_compared: traits.comparesGenotypes(options),
    truth: { ...reading(first.truth, first.tally.truth), unscorable: most("unscorable") },
    left_out: regions && confident && leftOut(confident, regions, most("leftOut")),
    callsets: results.map(summaryOf),
    rows: results.flatMap(({ callset, tally }) =>
      talliedRows(tally, options, [...strata.keys()], traits).map((counts) => toRow(callset.id, counts)),
    ),
    curves: results.flatMap(({ callset, tally }) =>
      curvesOf(tally.ranks, tally.tables.total, traits.kind.types).map((curve) => ({
        callset: callset.id,
        field: options.curve_field ?? "QUAL",
        ...curve,
      })),
    ),
    warnings: results.flatMap((result) => warningsOf(result, options.curve_field)),
  };
}

export function leftOut(confident: Bed, effective: Bed, truth_variants: number | null): LeftOut {
  return { confident_bases: countBases(subtract(confident.regions, effective.regions)), truth_variants };
}

function reading(
  { records, skipped }: SetCounts,
  { duplicate, outside, byAlleles, tooSmall, tooLarge }: Extras,
): Reading {
  return {
    records,
    skipped: { ...skipped, duplicate, outside_regions: outside },
    ...(byAlleles > 0 && { by_alleles: byAlleles }),
    ...(tooSmall + tooLarge > 0 && { beyond_size_limits: { too_small: tooSmall, too_large: tooLarge } }),
  };
}

function summaryOf({ callset, query, required, tally, detection, tooComplex }: CallsetResult): CallsetSummary {
  // A listed variant that cannot be matched is missed.
  const unmatchable = required ? required.skipped.symbolic + required.skipped.no_variant : 0;
  return {
    callset: callset.id,
    ...reading(query, tally.query),
    ...(tooComplex.length > 0 && {
      too_complex: { regions: tooComplex.length, fn: tally.truth.tooComplex, fp: tally.query.tooComplex },
    }),
    must_detect: required && { listed: detection.listed + unmatchable, missed: detection.missed + unmatchable },
  };
}

function warningsOf({ callset, query, tally, tooComplex }: CallsetResult, field?: string): Problem[] {
  const errors = plural(tally.truth.tooComplex + tally.query.tooComplex, "error");
  const dense = `${callset.id} has ${plural(tooComplex.length, "region")} with too many phasings to try. Only identical records matched there, which left ${errors}.`;
  const hint = "The outcomes give those records the reason `too_complex`.";
  return [
    ...(tooComplex.length > 0 ? [problem("region_too_complex", dense, { excerpt: some(tooComplex, 20), hint })] : []),
    ...(field && query.unranked
      ? [problem("curve_field_absent", `No call of ${callset.id} has ${field}, so it has no curve.`)]
      : []),
  ];
}
