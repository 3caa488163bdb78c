import { RESERVED_NAMES } from "../../evidence/names.ts";

/** Where benchlock itself writes in a comparison's evidence. Declared outputs may go anywhere else. */
export const LAYOUT = {
  plan: "plan.json",
  versionLogs: "logs/versions",
  callerLogs: "logs/callers",
  evaluatorLogs: "logs/evaluations",
  slotCallsets: "slots",
  scores: "scores.json",
  baseline: "baseline.scores.json",
  outcomes: "outcomes",
} as const;

export const RESERVED_PATHS: readonly string[] = [...RESERVED_NAMES, ...Object.values(LAYOUT)];

/** Each sample of a study has a folder, with the callsets, outcomes and logs that a plan without samples has at the top. */
export const inSample = (sample: string | undefined, path: string): string =>
  sample ? `samples/${sample}/${path}` : path;

/** `ID` or, in a plan with samples, `ID@SAMPLE`. No name has an `@`. */
export function keyOf({ id, sample_id }: { id: string; sample_id?: string }): string {
  return sample_id === undefined ? id : `${id}@${sample_id}`;
}

export const EFFECTIVE_BED = `${LAYOUT.outcomes}/effective.bed`;
/** Reserved only in a plan that has this workflow. */
export const workflowPath = (comparator: string): string => `workflows/${comparator}`;
export const OUTCOMES_ENDING = ".alleles.tsv";
export const outcomesPath = (callset: string): string => `${LAYOUT.outcomes}/${callset}${OUTCOMES_ENDING}`;
export const annotatedPath = (callset: string): string => `${LAYOUT.outcomes}/${callset}.vcf.gz`;
export const detectionsPath = (callset: string): string => `${LAYOUT.outcomes}/${callset}.must-detect.tsv`;
