import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { BENCHLOCK, run } from "./measure.js";

const VCF_HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n";

/** Writes and pins `plan.json`: one precomputed callset, on the given reference and regions. */
export function pinnedPlan(cwd, paths) {
  // Every reference of `writeFasta` has a C there.
  writeFileSync(join(cwd, "truth.vcf"), `${VCF_HEADER}chr1\t100\t.\tC\tT\t.\tPASS\t.\n`);
  writeFileSync(join(cwd, "calls.vcf"), VCF_HEADER);
  const inputs = Object.entries({ truth: "truth.vcf", calls: "calls.vcf", ...paths });
  const plan = {
    schema: "benchlock.plan.v1",
    run_id: "bench",
    assembly: "random",
    analysis_policy: {
      truth_access: "caller_argv_excludes_truth_and_exact_digest_aliases",
      independence: "external_lockbox_and_operator_independence_required_not_enforced",
      callability_mode: "shared_effective_bed_all_callsets",
      callset_selection: "operator_prespecified_not_interpreted_by_harness",
    },
    inputs: Object.fromEntries(inputs.map(([id, path]) => [id, { path }])),
    bindings: {
      reference_fasta: "reference",
      truth_vcf: "truth",
      confident_bed: "confident",
      callable_bed: "callable",
      assay_target_bed: paths.targets && "targets",
      effective_bed: "effective",
    },
    comparators: [
      {
        id: "calls",
        declared_engine: "none",
        mode: "precomputed",
        callset_input: "calls",
        producer: { name: "none", version: "1", command: ["true"] },
      },
    ],
    evaluation: { builtin: "allele-match" },
  };
  writeFileSync(join(cwd, "plan.json"), JSON.stringify(plan));
  run([...BENCHLOCK, "pin", "plan.json"], cwd);
}
