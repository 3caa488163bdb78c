import * as z from "zod";
import { digestOf } from "../../core/digest.ts";
import { formatDocument } from "../../core/document.ts";
import { readBounded } from "../../core/files.ts";
import { parseJson } from "../../core/json.ts";
import { MAX_RECORD_BYTES } from "../../core/limits.ts";
import { fail } from "../../core/problems.ts";
import { digestSchema } from "../../core/schemas.ts";
import type { EvidenceFolder } from "../../evidence/folder.ts";
import { type Evidence, readEvidenceFile } from "../../evidence/verify.ts";
import type { Bundle } from "../bundles/bundle.ts";
import type { WorkflowResult } from "../engine/context.ts";
import { artifactSchema } from "../engine/records.ts";
import { inWrittenOrder } from "../source/values.ts";
import { problem } from "./codes.ts";
import type { RunPlan } from "./plan-schema.ts";
import { summarise, summarySchema } from "./summaries.ts";

const RESULT = "result.json";
/** Every output's value. A value may be patient data, so this file is restricted. */
const OUTPUTS = "outputs.json";

export const resultSchema = z.object({
  schema: z.literal("benchlock.wdl-result.v1"),
  plan_digest: digestSchema,
  artifacts: z.array(
    z.object({ output: z.string(), disclosed: z.boolean(), files: z.array(artifactSchema.omit({ output: true })) }),
  ),
  values: z.record(z.string(), z.unknown()).describe("Of the disclosed outputs only."),
  summaries: z.array(summarySchema),
});

export type Result = z.output<typeof resultSchema>;

/** Writes the result of a workflow that succeeded. A summary that is absent or malformed throws, and nothing is disclosed. */
export function writeResult(
  evidence: EvidenceFolder,
  { outputs, artifacts }: WorkflowResult,
  bundle: Bundle,
  plan: RunPlan,
): Result {
  const { disclose } = plan;
  evidence.write(OUTPUTS, formatDocument(outputs), "restricted");
  const filesOf = (output: string) => artifacts.filter((artifact) => artifact.output === output);
  const reports = Object.entries(bundle.manifest.summaries ?? {}).flatMap(([output, format]) => {
    const files = filesOf(output);
    if (files.length > 0) return files.map((file) => ({ ...file, format }));
    const hint = "The bundle's `summaries` names it. Check the output's path or glob against what the command writes.";
    return fail(problem("summary_missing", `The output ${output} holds no ${format} file.`, { hint }));
  });
  const result: Result = {
    schema: "benchlock.wdl-result.v1",
    plan_digest: digestOf(plan),
    artifacts: [...new Set(artifacts.map(({ output }) => output))].map((output) => ({
      output,
      disclosed: disclose.includes(output),
      files: filesOf(output).map(({ path, size, sha256 }) => ({ path, size, sha256 })),
    })),
    values: Object.fromEntries(Object.entries(outputs).filter(([name]) => disclose.includes(name))),
    summaries: summarise(reports, (path) => readBounded(evidence.place(path), MAX_RECORD_BYTES, { noFollow: true })),
  };
  evidence.write(RESULT, formatDocument(result), "open");
  for (const file of disclose.flatMap(filesOf)) evidence.record(file.path, file, "open");
  return result;
}

export function readResult(evidence: Evidence): Result | undefined {
  const bytes = readEvidenceFile(evidence, RESULT);
  if (!bytes) return undefined;
  const { value, locate } = parseJson(bytes.toString(), RESULT);
  const result = resultSchema.parse(value);
  return { ...result, values: inWrittenOrder(result.values, locate, ["values"]) };
}
