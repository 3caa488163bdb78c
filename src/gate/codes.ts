import { defineProblems } from "../core/problems.ts";

export const problem = defineProblems({
  scores_missing: ["check", "The evidence holds no scores."],
  gate_no_thresholds: ["check", "The plan fixes no threshold, so the gate has nothing to pass."],
  gate_unscorable_truth: ["check", "A threshold on `all` would pass over truth variants that cannot be scored."],
  gate_left_out: ["check", "The effective regions leave out more than `max_left_out` allows."],
  gate_left_out_unknown: ["check", "The scores do not show whether `max_left_out` holds."],
  gate_callset_is_truth: ["check", "A callset has exactly the bytes of the truth, or of a file on its side."],
  gate_no_calls: ["check", "A callset has no call inside the regions."],
  gate_below_minimum: ["check", "A metric is below its threshold."],
  gate_above_maximum: ["check", "A limit of detection is above its threshold, or is not reached."],
  gate_dropped: ["check", "A metric fell further from the baseline than is allowed."],
  gate_baseline_missing: ["check", "A threshold has `max_drop`, and there is no baseline value to compare with."],
  gate_baseline_differs: ["check", "The baseline was scored against another truth, regions, method or sample."],
  gate_policy_differs: ["check", "The run was scored against another truth, regions or method than the policy's."],
  gate_plan_differs: ["check", "The run's plan differs from the policy in how its callsets are scored or judged."],
  gate_not_detected: ["check", "A callset lacks a variant that must be detected."],
  gate_must_detect_unchecked: ["check", "The run did not check the list of variants that must be detected."],
  plan_changed: ["check", "A pull request changes more of a plan than how its comparators run."],
  plan_deleted: ["check", "A pull request deletes, breaks or renames a plan."],
});
