import { execute } from "../../src/comparison/execute.ts";
import { RECALL, runWith } from "./gate.ts";
import { caller, project, SEQUENCE, vcf } from "./plans.ts";

export const every = (from, count) => Array.from({ length: count }, (_, index) => from + 5 * index);

/** A VCF of SNVs with a sample column. Each call is a position, which is heterozygous, or a position and its GT. */
export function genotyped(calls, name = "S") {
  const [head] = vcf([]).split(/\n$/);
  const records = calls.map((call) => {
    const [at, gt = "0/1"] = [call].flat();
    return `chr1\t${at}\t.\t${SEQUENCE[at - 1]}\t${SEQUENCE[at - 1] === "A" ? "G" : "A"}\t30\tPASS\t.\tGT\t${gt}\n`;
  });
  return `${head}\tFORMAT\t${name}\n${records.join("")}`;
}

/** `A1` and `A2` are replicates with 20 truth variants, of which `A2` misses one. `B` has four, and misses two. */
export const STUDY_FILES = {
  "data/a.truth.vcf": vcf(every(10, 20), "truth a"),
  "data/b.truth.vcf": vcf(every(202, 4), "truth b"),
  "data/a.bed": "chr1\t0\t200\n",
  "data/b.bed": "chr1\t100\t300\n",
  "data/a1.vcf": vcf(every(10, 20)),
  "data/a2.vcf": vcf([...every(10, 19), 150]),
  "data/b.vcf": vcf(every(202, 2)),
};

/** Makes a draft plan one of three samples with a precomputed comparator, `given`. Each data file is an input. */
export const asStudy =
  (edit = () => {}, files = {}) =>
  (plan, cwd) => {
    const sample = (id, person, group) => ({
      ...{ id, group, inputs: { calls: id.toLowerCase() } },
      bindings: { truth_vcf: `${person}_truth`, confident_bed: `${person}_bed` },
    });
    plan.data = "public";
    plan.inputs = { reference: plan.inputs.reference };
    for (const path of Object.keys({ ...STUDY_FILES, ...files }).filter((it) => it.startsWith("data/")))
      plan.inputs[path.replace(/^data\/|\.vcf$/g, "").replace(".", "_")] = { path };
    plan.bindings = { reference_fasta: "reference" };
    plan.samples = [sample("A1", "a", "a"), sample("A2", "a", "a"), sample("B", "b")];
    plan.comparators = [{ id: "given", mode: "precomputed", callset_input: "calls" }];
    plan.evaluation = { builtin: "allele-match" };
    plan.gate = { thresholds: [{ ...RECALL, min: 0.5 }] };
    edit(plan, cwd);
  };

export const study = (edit, files) => project(asStudy(edit, files), { ...STUDY_FILES, ...files });

/** A caller that copies each sample's `calls`. */
export const copier = (fields) =>
  caller("copy", { analysis_inputs: ["calls"], argv: ["${input:calls}", "${output:callset}"], ...fields });

export async function ranStudy(...args) {
  const folder = study(...args);
  const { problems } = await runWith(execute, folder);
  if (problems.length > 0) throw new Error(JSON.stringify(problems));
  return folder;
}
