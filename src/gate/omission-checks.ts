import type { Problem } from "../core/problems.ts";
import { formatCount, plural } from "../core/text.ts";
import { unscorableTruth } from "../scoring/scores.ts";
import { LEFT_OUT_MEASURES, type LeftOutBound } from "../scoring/thresholds.ts";
import type { SampleFacts } from "./basis.ts";
import { type Check, check } from "./checks.ts";
import { problem } from "./codes.ts";

type Measure = (typeof LEFT_OUT_MEASURES)[number];

const NOUNS: Record<Measure, string> = { confident_bases: "confident base", truth_variants: "truth variant" };

const inSample = ({ sample }: SampleFacts) => (sample ? ` in ${sample}` : "");

/** Why the rows of type `all` or `sv` cannot stand for the whole truth, if they cannot. */
export function unscorableProblem(scores: SampleFacts): Problem | undefined {
  const count = unscorableTruth(scores);
  if (count === 0) return undefined;
  const why =
    count === undefined
      ? "these scores do not say whether the truth has variants that cannot be scored"
      : `${plural(count, "truth variant")} cannot be scored, such as a symbolic allele that the matcher does not know`;
  const hint =
    'Add "unscorable_truth": "leave_out" to the plan\'s gate or, for small variants, set thresholds on "snv" and "indel".';
  const message = `A threshold on all variants cannot be judged${inSample(scores)}: ${why}.`;
  return problem("gate_unscorable_truth", message, { hint });
}

/** Recall cannot see what lies outside the effective regions, so narrow callable regions would flatter it. */
export function leftOutChecks(bound: LeftOutBound, scores: SampleFacts): Check[] {
  return LEFT_OUT_MEASURES.flatMap((measure) => {
    const most = bound[measure];
    return most === undefined ? [] : [leftOutCheck(measure, most, scores)];
  });
}

function leftOutCheck(measure: Measure, most: number, scores: SampleFacts): Check {
  const { sample, left_out: leftOut } = scores;
  const [noun, value] = [NOUNS[measure], leftOut?.[measure] ?? null];
  const subject = { sample, name: `Left-out ${noun}s`, requirement: `at most ${formatCount(most)}`, value };
  const seen = (observed: string, cause: Problem | false) => check({ ...subject, observed }, cause);
  if (value !== null) {
    const message = `The effective regions leave out ${plural(value, noun)}${inSample(scores)}; the most allowed is ${formatCount(most)}.`;
    const hint = "Widen the callable or target regions. Recall does not count what is missed outside them.";
    return seen(formatCount(value), value > most && problem("gate_left_out", message, { hint }));
  }
  const message = `The scores do not say how many ${noun}s are left out${inSample(scores)}.`;
  const unknown = (hint: string) => problem("gate_left_out_unknown", message, { hint });
  const ceiling = leftOut?.truth_variants_at_most;
  if (ceiling === undefined) return seen("n/a", unknown("benchlock counts them only in a truth that is VCF or BCF."));
  const hint = `A lockbox withholds so small a count. Allow ${formatCount(ceiling)}, or bound \`confident_bases\`.`;
  return seen(`${formatCount(ceiling)} or fewer`, ceiling > most && unknown(hint));
}
