import { join } from "node:path";
import { sha256 } from "../../src/core/digest.ts";
import { readJson, tempFolder, writeFiles } from "./files.ts";

export const SEQUENCE = "ACGTTGCAGGATCCATAGCTTGACCGTAAGCTAGGCATCGATTCAGGTACCATGCAAGTC".repeat(5);

/** A VCF of SNVs at the given 1-based positions of `chr1`. */
export function vcf(positions, source = "test") {
  const records = positions.map(
    (at) => `chr1\t${at}\t.\t${SEQUENCE[at - 1]}\t${SEQUENCE[at - 1] === "A" ? "G" : "A"}\t.\tPASS\t.\n`,
  );
  return `##fileformat=VCFv4.2\n##source=${source}\n##contig=<ID=chr1,length=300>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n${records.join("")}`;
}

/** A tool that prints `version` for `--version`, and otherwise runs a shell body. */
export const script = (body, version = "tool 1.0") =>
  `#!/bin/sh\nif [ "$1" = --version ]; then echo "${version}"; exit; fi\n${body}\n`;

export const FILES = {
  "data/ref.fa": `>chr1\n${SEQUENCE}\n`,
  "data/truth.vcf": vcf([60, 80, 120], "truth"),
  "data/confident.bed": "chr1\t0\t200\n",
  "data/callable.bed": "chr1\t50\t300\n",
  "data/effective.bed": "chr1\t50\t200\n",
  "data/reads.txt": vcf([60, 80], "caller"),
  "tools/caller": script('cat "$1" > "$2"'),
  "tools/evaluator": script('grep -vc "^#" "$2" > "$4.txt"; true'),
};

export const tool = (path) => ({
  executable: { path },
  artifacts: {},
  version_argv: ["--version"],
  expected_version: "tool 1.0",
});

export const caller = (id = "copy", fields = {}) => ({
  id,
  declared_engine: "in-house",
  mode: "execute",
  analysis_inputs: ["reads"],
  tool: tool("tools/caller"),
  argv: ["${input:reads}", "${output:callset}"],
  outputs: { callset: `calls/${id}.vcf` },
  ...fields,
});

export const precomputed = (id, callset_input) => ({
  id,
  declared_engine: "mutect2",
  mode: "precomputed",
  callset_input,
  producer: { name: "GATK Mutect2", version: "4.6.0.0", command_sha256: sha256("[]") },
});

/** A plan over `FILES`, with no hashes. */
export function draftPlan() {
  return {
    schema: "benchlock.plan.v1",
    run_id: "test-run",
    assembly: "tiny",
    reference_contigs: { chr1: 300 },
    analysis_policy: {
      truth_access: "caller_argv_excludes_truth_and_exact_digest_aliases",
      independence: "external_lockbox_and_operator_independence_required_not_enforced",
      callability_mode: "shared_effective_bed_all_callsets",
      callset_selection: "operator_prespecified_not_interpreted_by_harness",
    },
    inputs: {
      reference: { path: "data/ref.fa" },
      truth: { path: "data/truth.vcf" },
      confident: { path: "data/confident.bed" },
      callable: { path: "data/callable.bed" },
      effective: { path: "data/effective.bed" },
      reads: { path: "data/reads.txt" },
    },
    bindings: {
      reference_fasta: "reference",
      truth_vcf: "truth",
      confident_bed: "confident",
      callable_bed: "callable",
      effective_bed: "effective",
    },
    comparators: [caller()],
    evaluation: {
      declared_evaluator: "record counter",
      policy: {
        region_policy: "shared_effective_bed",
        output_interpretation: "raw_declared_outputs_only",
        pass_fail_policy: "not_computed_by_harness",
      },
      tool: tool("tools/evaluator"),
      argv: ["${binding:truth_vcf}", "${comparator:callset}", "${binding:effective_bed}", "${evaluation:prefix}"],
      output_prefix: "evaluation/${comparator:id}",
      outputs: { count: "evaluation/${comparator:id}.txt" },
    },
  };
}

/** Gives each `{ path }` that names one of `files` its hash, without going through `pin`. */
export function withHashes(plan, files = FILES) {
  return JSON.parse(JSON.stringify(plan), (_, value) =>
    value?.path in files && !("sha256" in value) ? { ...value, sha256: sha256(files[value.path]) } : value,
  );
}

/** A folder with `FILES` and a pinned `plan.json`. `edit(plan, folder)` changes the plan before it is hashed. */
export function project(edit = () => {}, extraFiles = {}) {
  const files = { ...FILES, ...extraFiles };
  const cwd = tempFolder(files);
  const plan = draftPlan();
  edit(plan, cwd);
  writeFiles(cwd, { "plan.json": withHashes(plan, files) });
  const out = join(cwd, "out");
  return { cwd, out, plan: join(cwd, "plan.json"), manifest: () => readJson(out, "external-validation.manifest.json") };
}
