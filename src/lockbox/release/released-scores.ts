import type { Plan } from "../../comparison/plan/schema.ts";
import { intersect, type Regions } from "../../formats/regions.ts";
import { type LeftOut, type Scores, unscorableTruth } from "../../scoring/scores.ts";
import { safeTogether } from "./overlaps.ts";
import { binKind, binsApart, type Disjoint, suppress } from "./suppression.ts";
import type { TruthCells } from "./truth-cells.ts";

/**
 * The scores that may leave a lockbox, field by field, so that a field added to `Scores` stays inside until it is named
 * here. `strata` are the regions of the built-in evaluator's stratifications, and `cells` how the truth lies in them.
 */
export function releasedScores(
  scores: Scores,
  plan: Plan,
  strata: ReadonlyMap<string, Regions>,
  cells: TruthCells | undefined,
  minimum: number,
): Scores {
  const { schema, evaluator, genotypes_compared, basis, must_detect, left_out } = scores;
  // A third-party evaluator chooses its strata's names, and could put anything into them.
  const named = new Set(["all", ...strata.keys(), ...(plan.gate?.thresholds ?? []).map(({ stratum }) => stratum)]);
  const revealing = new Set(cells && revealingRows([...strata.keys()], cells, minimum));
  const rows = scores.rows.filter(
    ({ type, stratum }) => (named.has(stratum) || binKind(stratum)) && !revealing.has(`${type} ${stratum}`),
  );
  const disjoint = disjointness(strata);
  return {
    ...{ schema, evaluator, genotypes_compared, basis, must_detect },
    truth: { unscorable: unscorableTruth(scores), beyond_size_limits: scores.truth?.beyond_size_limits },
    left_out: left_out && releasedLeftOut(left_out, minimum),
    callsets: scores.callsets.map(({ callset, sample, must_detect }) => ({ callset, sample, must_detect })),
    rows: scores.callsets.flatMap(({ callset }) =>
      suppress(
        rows.filter((row) => row.callset === callset),
        minimum,
        disjoint,
      ),
    ),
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
