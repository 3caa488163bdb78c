import { defineProblems } from "../core/problems.ts";

export const problem = defineProblems({
  ref_mismatch: ["check", "A record's REF contradicts the reference."],
  contig_not_in_reference: ["check", "A variant lies on a contig that the reference does not have."],
  contig_names_differ: ["check", "Two of the truth, calls, regions and reference name their contigs differently."],
  callset_files_repeat: ["usage", "Two files of one callset mostly hold the same calls."],
  reference_needed: ["usage", "Haplotypes are to be matched, and no reference is given."],
  genotypes_absent: ["usage", "Genotypes are to be compared, and the truth or the calls have none."],
  region_too_complex: ["check", "A region has too many phasings to try, so only identical records matched there."],
  stratum_contigs_unknown: ["check", "Warning: a stratification has contigs that the reference lacks."],
  curve_field_absent: ["check", "No call has the field that was to rank them."],
  allele_fraction_invalid: ["check", "A truth record's allele fraction is not a number from 0 to 1."],
  allele_fraction_absent: ["check", "No truth variant has the named allele-fraction field."],
  evaluator_output_invalid: ["check", "An evaluator's output is not in the declared format."],
  gate_row_missing: ["check", "The scores have no row for a threshold's callset, type and stratum."],
  gate_no_truth: ["check", "A threshold's row has no truth variant."],
  gate_undefined: ["check", "A threshold's metric is undefined (NaN)."],
});
