import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { ROOT, readJson, tempFolder, writeFiles } from "./files.ts";

const listing = execaSync({ reject: false })`dpkg -L freebayes`.stdout ?? "";
export const EXAMPLES = listing.split("\n").find((path) => path.endsWith("examples/tiny"));

/** For `describeWith`. */
export const NA12878 = [
  "freebayes",
  "bcftools",
  { "the examples of Debian's freebayes": EXAMPLES && existsSync(EXAMPLES) },
];

/** Has bcftools count the truth variants that each callset shares, in place of the built-in matcher and its gate. */
export const BY_BCFTOOLS = {
  gate: undefined,
  evaluation: {
    declared_evaluator: "bcftools norm and isec",
    policy: {
      region_policy: "shared_effective_bed",
      output_interpretation: "raw_declared_outputs_only",
      pass_fail_policy: "not_computed_by_harness",
    },
    tool: { executable: { path: "/usr/bin/bcftools" }, version_argv: ["--version-only"] },
    steps: [
      { argv: ["view", "-Oz", "-o", "${scratch:truth.vcf.gz}", "${binding:truth_vcf}"] },
      { argv: ["index", "${scratch:truth.vcf.gz}"] },
      {
        argv: [
          "norm",
          "-a",
          "-f",
          "${binding:reference_fasta}",
          "-Oz",
          "-o",
          "${scratch:calls.vcf.gz}",
          "${comparator:callset}",
        ],
      },
      { argv: ["index", "${scratch:calls.vcf.gz}"] },
      {
        argv: [
          "isec",
          "-n",
          "2",
          "-R",
          "${binding:effective_bed}",
          "${scratch:truth.vcf.gz}",
          "${scratch:calls.vcf.gz}",
        ],
        stdout: "shared",
      },
    ],
    outputs: { shared: "evaluation/${comparator:id}.shared.txt" },
  },
};

/** A folder with `examples/na12878` and its data staged, as its README says. The plan is public, and not pinned yet. */
export function na12878(changes = {}) {
  const cwd = tempFolder();
  cpSync(join(ROOT, "examples/na12878"), cwd, { recursive: true });
  execaSync({ cwd })`sh stage.sh ${EXAMPLES}`;
  const plan = readJson(cwd, "plan.json");
  // Debian's builds, which the test image has at the same paths.
  for (const { tool } of plan.comparators) tool.executable.path = `/usr/bin/${tool.executable.path}`;
  writeFiles(cwd, { "plan.json": { ...plan, data: "public", ...changes } });
  return cwd;
}
