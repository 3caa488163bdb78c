import { groupsOf } from "../core/groups.ts";
import type { Verdict } from "../gate/verdict.ts";
import { unscorableTruth } from "../scoring/scores.ts";
import { readingsOf } from "./gate.ts";
import type { TestSuite } from "./junit.ts";

export function gateSuites(verdict: Verdict): TestSuite[] {
  const { checks, run_id, manifest_digest, policy_digest } = verdict;
  const propertiesOf = (sample?: string) => {
    const { left_out, truth } = readingsOf(verdict).find((it) => it.sample === sample) ?? {};
    return Object.entries({
      manifest_digest,
      policy_digest,
      left_out_confident_bases: left_out?.confident_bases,
      left_out_truth_variants: left_out?.truth_variants,
      left_out_truth_variants_at_most: left_out?.truth_variants_at_most,
      unscorable_truth_variants: unscorableTruth({ truth }),
    }).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  };
  return groupsOf(checks, ({ sample, callset }) => [sample, callset]).map((suite) => ({
    name: [run_id, suite[0].sample, suite[0].callset].filter(Boolean).join("."),
    properties: Object.fromEntries(propertiesOf(suite[0].sample)),
    cases: suite.map(({ name, requirement, cause }) => ({
      name: `${name}: ${requirement}`,
      fault: cause && {
        kind: "failure",
        code: cause.code,
        message: cause.message,
        detail: cause.hint && `${cause.message}\n${cause.hint}`,
      },
    })),
  }));
}
