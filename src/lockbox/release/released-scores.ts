import type { Plan } from "../../comparison/plan/schema.ts";
import { intersect, type Regions } from "../../formats/regions.ts";
import { findRow, POOL, type Row } from "../../scoring/rows.ts";
import { type LeftOut, type SampleScores, type Scores, samplesOf, unscorableTruth } from "../../scoring/scores.ts";
import type { ThresholdFields } from "../../scoring/thresholds.ts";
import { safeTogether } from "./overlaps.ts";
import { binKind, binsApart, type Disjoint, suppress } from "./suppression.ts";
import type { TruthCells } from "./truth-cells.ts";

/**
 * The scores that may leave a lockbox, field by field, so that a field added to `Scores` stays inside until it is named
 * here. `strata` are the regions of the built-in evaluator's stratifications, and `cells` how each sample's truth lies in them.
 */
export function releasedScores(
  scores: Scores,
  plan: Plan,
  strata: ReadonlyMap<string, Regions>,
  cells: ReadonlyMap<string | undefined, TruthCells>,
  minimum: number,
): Scores {
  // A third-party evaluator chooses its strata's names, and could put anything into them.
  const thresholds: readonly ThresholdFields[] = plan.gate?.thresholds ?? [];
  const named = new Set(["all", ...strata.keys(), ...thresholds.map(({ stratum }) => stratum)]);
  const disjoint = disjointness(strata);
  const rowsOf = ({ sample, rows, callsets }: SampleScores) => {
    const ofSample = cells.get(sample);
    const revealing = new Set(ofSample && revealingRows([...strata.keys()], ofSample, minimum));
    const safe = rows.filter(
      ({ type, stratum }) => (named.has(stratum) || binKind(stratum)) && !revealing.has(`${type} ${stratum}`),
    );
    return callsets.flatMap(({ callset }) =>
      suppress(
        safe.filter((row) => row.callset === callset),
        minimum,
        disjoint,
      ),
    );
  };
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

/** Each type and stratification that would, with the larger ones, give a few variants away. */
function revealingRows(names: readonly string[], cells: TruthCells, minimum: number): string[] {
  return Object.entries(cells).flatMap(([type, typed]) => {
    const sites = new Map(
      names.map((name) => [name, typed.reduce((sum, it) => sum + (it.strata.has(name) ? it.count : 0), 0)]),
    );
    const largestFirst = names.toSorted((a, b) => (sites.get(b) ?? 0) - (sites.get(a) ?? 0));
    const safe = safeTogether(largestFirst, typed, minimum);
    return names.filter((name) => !safe.includes(name)).map((name) => `${type} ${name}`);
  });
}

function disjointness(strata: ReadonlyMap<string, Regions>): Disjoint {
  const apart = new Set(
    [...strata].flatMap(([a, ours], index) =>
      [...strata]
        .slice(0, index)
        .flatMap(([b, theirs]) => (intersect([ours, theirs]).size === 0 ? [`${a} ${b}`, `${b} ${a}`] : [])),
    ),
  );
  return (a, b) => binsApart(a, b) || apart.has(`${a} ${b}`);
}
