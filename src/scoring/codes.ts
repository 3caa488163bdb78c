import { defineProblems } from "../core/problems.ts";

export const problem = defineProblems({
  ref_mismatch: ["check", "A record's REF contradicts the reference."],
  contig_not_in_reference: ["check", "A variant lies on a contig that the reference does not have."],
  contig_names_differ: ["check", "Two of the truth, calls, regions and reference name their contigs differently."],
  allele_fraction_invalid: ["check", "A truth record's allele fraction is not a number from 0 to 1."],
  allele_fraction_absent: ["check", "No truth variant has the named allele-fraction field."],
  evaluator_output_invalid: ["check", "An evaluator's output is not in the declared format."],
  scores_missing: ["check", "The evidence holds no scores."],
  gate_no_thresholds: ["check", "The plan fixes no threshold, so the gate has nothing to pass."],
  gate_row_missing: ["check", "The scores have no row for a threshold's callset, type and stratum."],
  gate_no_truth: ["check", "A threshold's row has no truth variant."],
  gate_no_calls: ["check", "A callset has no call inside the regions."],
  gate_undefined: ["check", "A threshold's metric is undefined (NaN)."],
  gate_below_minimum: ["check", "A metric is below its threshold."],
  gate_dropped: ["check", "A metric fell further from the baseline than is allowed."],
  gate_baseline_missing: ["check", "A threshold has `max_drop`, and there is no baseline value to compare with."],
  gate_baseline_differs: ["check", "The baseline was scored against another truth, regions or method."],
  gate_policy_differs: ["check", "The run was scored against another truth, regions or method than the policy's."],
  gate_plan_differs: [
    "check",
    "The run's plan has another input than the policy, or drops or precomputes a comparator.",
  ],
  gate_not_detected: ["check", "A callset lacks a variant that must be detected."],
  gate_must_detect_unchecked: ["check", "The run did not check the list of variants that must be detected."],
});
