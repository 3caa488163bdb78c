import { defineProblems } from "../../core/problems.ts";

export const problem = defineProblems({
  execution_off: ["usage", "The settings do not name both `input_roots` and `runs_root`."],
  roots_overlap: ["usage", "Two of the input roots, the runs root and the store root overlap."],
  input_root_missing: ["machine", "An input root is not a folder on this machine."],
  bundle_not_allowlisted: ["check", "No allowlist entry has the bundle's name."],
  bundle_digest_not_allowlisted: ["check", "The bundle's name is on the allowlist with another digest."],
  input_outside_roots: ["check", "An input file, once links are resolved, lies outside every input root."],
  input_not_local: ["usage", "An input file is a URL."],
  input_is_folder: ["usage", "An approved run was given a `Directory` input."],
  input_replaced: ["check", "An input file was changed or replaced between its check and its snapshot."],
  inputs_too_large: ["check", "The input files together pass the `input_bytes` budget."],
  output_unknown: ["usage", "An output that is to be disclosed or summarised is not one of the workflow's."],
  summary_malformed: ["check", "A FastQC or samtools summary is not in its tool's format."],
  summary_too_large: ["check", "A summary passes a limit on its bytes or lines."],
  run_not_found: ["usage", "This owner has no run with that ID."],
  run_still_running: ["check", "A run was asked to stop, and has not yet."],
  run_interrupted: ["check", "The process of a run ended before the run did."],
  promotion_unproven: ["check", "The evidence holds no passing, isolated fixture test of that exact bundle."],
  promotion_conflict: ["check", "The allowlist already has that name and version with another digest."],
});
