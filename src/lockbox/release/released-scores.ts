import type { Plan } from "../../comparison/plan/schema.ts";
import { keyOf } from "../../comparison/run/layout.ts";
import type { Regions } from "../../formats/regions.ts";
import { POOL } from "../../scoring/bins.ts";
import { findRow, type Row } from "../../scoring/rows.ts";
import { type LeftOut, type SampleScores, type Scores, samplesOf, unscorableTruth } from "../../scoring/scores.ts";
import type { ThresholdFields } from "../../scoring/thresholds.ts";
import { disjointness } from "./disjointness.ts";
import { binKind, suppress } from "./suppression.ts";

/**
 * The scores that may leave a lockbox, field by field, so that a field added to `Scores` stays inside until it is named
 * here. `strata` are the regions of the built-in evaluator's stratifications, and `revealing` each callset's `revealingRows`.
 */
export function releasedScores(
  scores: Scores,
  plan: Plan,
  strata: ReadonlyMap<string, Regions>,
  revealing: ReadonlyMap<string, readonly string[]>,
  minimum: number,
): Scores {
  // A third-party evaluator chooses its strata's names, and could put anything into them.
  const thresholds: readonly ThresholdFields[] = plan.gate?.thresholds ?? [];
  const named = new Set(["all", ...strata.keys(), ...thresholds.map(({ stratum }) => stratum)]);
  const disjoint = disjointness(strata);
  const rowsOf = ({ sample, rows, callsets }: SampleScores) =>
    callsets.flatMap(({ callset }) => {
      const hidden = new Set(revealing.get(keyOf({ id: callset, sample_id: sample })));
      const isSafe = ({ type, stratum }: Row) =>
        (named.has(stratum) || binKind(stratum)) && !hidden.has(`${type} ${stratum}`);
      const safe = rows.filter((row) => row.callset === callset && isSafe(row));
      return suppress(safe, minimum, disjoint);
    });
  const { evaluator, genotypes_compared } = scores;
  const rows = samplesOf(scores).flatMap(rowsOf);
  if (!("samples" in scores))
    return { schema: scores.schema, evaluator, genotypes_compared, ...releasedFields(scores, minimum), rows };
  const { schema, samples, agreement } = scores;
  // A pooled row is shown only where it is the sum of shown rows, and so tells nothing new.
  const isSum = (row: Row) => row.stratum === "all" || samples.every(({ sample }) => findRow(rows, { ...row, sample }));
  return {
    ...{ schema, evaluator, genotypes_compared, agreement },
    samples: samples.map((it) => ({ sample: it.sample, group: it.group, ...releasedFields(it, minimum) })),
    rows: [...rows, ...scores.rows.filter((row) => row.sample === POOL && isSum(row))],
  };
}

function releasedFields(scores: Omit<SampleScores, "evaluator" | "rows">, minimum: number) {
  const { basis, must_detect, truth, left_out, callsets } = scores;
  return {
    ...{ basis, must_detect },
    truth: { unscorable: unscorableTruth(scores), beyond_size_limits: truth?.beyond_size_limits },
    left_out: left_out && releasedLeftOut(left_out, minimum),
    callsets: callsets.map(({ callset, sample, must_detect }) => ({ callset, sample, must_detect })),
  };
}

/** What the effective regions leave out is a stratum too, and the public callable regions say where it lies. */
function releasedLeftOut({ confident_bases, truth_variants }: LeftOut, minimum: number): LeftOut {
  return confident_bases > 0 && truth_variants !== null && truth_variants < minimum
    ? { confident_bases, truth_variants: null, truth_variants_at_most: minimum - 1 }
    : { confident_bases, truth_variants };
}
