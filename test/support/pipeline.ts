import { cpSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { IMAGES } from "./engines.ts";
import { ROOT, tempFolder, writeFiles } from "./files.ts";
import { EXAMPLES, NA12878 } from "./na12878.ts";
import { project } from "./plans.ts";

/** For `describeWith`. */
export const PIPELINE = [...NA12878, "samtools", "miniwdl", { "the pipeline's image": Boolean(IMAGES.pipeline) }];

/** A folder with `examples/pipeline`, its data staged and its image mapped. The plan is not pinned yet. */
export function pipelineExample(cwd = tempFolder()) {
  cpSync(join(ROOT, "examples/pipeline"), cwd, { recursive: true });
  execaSync({ cwd })`sh stage.sh ${EXAMPLES}`;
  return writeFiles(cwd, { "benchlock.json": { images: { "pipeline-tools:1": IMAGES.pipeline } } });
}

/** A workflow whose one task, on the host's tools, finds the reads in `$reads` and writes `calls.vcf`. */
export const callingWdl = ({
  head = "",
  inputs = "",
  command = 'cp "$reads" calls.vcf',
  outputs = "",
} = {}) => `version 1.1
${head}
workflow w {
  input { File reads }
  call find { input: reads }
  output { File vcf = find.vcf  ${outputs} }
}
task find {
  input { File reads  ${inputs} }
  command <<<
    set -e
    reads='~{reads}'
    ${command}
  >>>
  output { File vcf = "calls.vcf"  Array[File] others = glob("*.other") }
}
`;

export const pipeline = (fields = {}) => ({
  id: "wf",
  mode: "workflow",
  workflow: { source: { slot: "wdl" }, inputs: { reads: "${input:reads}" }, callset: "vcf", ...fields },
});

/** Makes a plan of `project` score that workflow. The reads hold two of the truth's three variants. */
export function scorePipeline(plan, fields = {}) {
  plan.comparators = [pipeline(fields)];
  plan.evaluation = { builtin: "allele-match" };
  plan.gate = { thresholds: [{ type: "snv", metric: "recall", min: 0.6 }] };
}

/** A `project` with a workflow in `main.wdl`, and the inputs that run it under bubblewrap. */
export function pipelineProject({ fields, files, edit = () => {} } = {}) {
  const made = project(
    (plan, cwd) => {
      scorePipeline(plan, fields);
      edit(plan, cwd);
    },
    { "main.wdl": callingWdl(), "benchlock.json": {}, ...files },
  );
  const { cwd, plan, out } = made;
  const slot = fields?.source ? {} : { wdl: join(cwd, "main.wdl") };
  const here = { slot, config: join(cwd, "benchlock.json"), isolation: "bubblewrap" };
  return { ...made, input: { plan, out, ...here }, pinning: { file: plan, ...here } };
}
