import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Command, Result } from "../../commands/define.ts";
import { problem } from "../../core/codes.ts";
import { fail } from "../../core/problems.ts";
import { formatWithheld, manifestName } from "../../evidence/manifest.ts";
import { CHECKSUMS, SIGNATURE, WITHHELD } from "../../evidence/names.ts";
import { readEvidence } from "../../evidence/verify.ts";
import { downloadArtifact, uploadFiles } from "./artifacts.ts";
import type { Job } from "./define.ts";

/** For an action whose command writes evidence. They replace the command's own `out`. */
export const evidenceInputs = {
  out: z
    .string()
    .optional()
    .describe("The evidence folder to write. The default is a new one in the job's temporary folder."),
  upload: z.boolean().default(true).describe("Upload the evidence, less any file that may hold patient data."),
  artifact_name: z.string().optional().describe("The artifact's name, which must be unique in the run."),
  retention_days: z
    .int()
    .positive()
    .optional()
    .describe("How long the artifact is kept. The default is the repository's."),
};

export type EvidenceInputs = z.output<z.ZodObject<typeof evidenceInputs>>;

export const evidenceOutputs = {
  status: "The manifest's status, or `FAILED` when none was written.",
  "plan-digest": "The plan's digest.",
  "manifest-digest": "The manifest's digest. Pass it to `verify` as `expect`.",
  out: "The evidence folder.",
  "artifact-id": "The uploaded artifact's ID.",
  "artifact-name": "The uploaded artifact's name.",
};

/** For an action that reads evidence. */
export const sourceInputs = {
  dir: z.string().optional().describe("The evidence folder or, with `artifact`, where to download it."),
  artifact: z.string().optional().describe("The name or ID of an artifact of this run that holds the evidence."),
};

/** The artifact of a comparison's run. A later pull request finds its baseline by this name. */
export const runArtifactName = (runId: unknown): string => `benchlock-${runId}`;

/** Names must be unique in a run, and the digest differs between shards and between selections. */
export const fixturesArtifactName = ({ plan_digest }: Record<string, unknown>): string =>
  `benchlock-fixtures-${String(plan_digest).slice(7, 19)}`;

/** Runs a command that writes evidence, and uploads that whether the run passed or failed. */
export async function callAndUpload(
  job: Job,
  command: Command,
  input: EvidenceInputs & Record<string, unknown>,
  defaultName = ({ run_id }: Record<string, unknown>) => runArtifactName(run_id),
): Promise<Result & { out: string }> {
  const offered = input.out ?? job.tempPath("evidence");
  const result = await job.call(command, { ...input, out: offered });
  // An approved run chooses its own folder.
  const out = String(result.output?.out ?? offered);
  // Without a digest, whatever lies in the folder is not this run's.
  if (!result.output?.manifest_digest) return { ...result, out };
  job.output("out", out);
  if (input.upload && !job.host.signal.aborted) {
    const name = input.artifact_name ?? defaultName(result.output);
    const upload = { name, files: uploadedFiles(job, out), retentionDays: input.retention_days };
    job.output("artifact-id", await uploadFiles(job, upload));
    job.output("artifact-name", name);
  }
  return { ...result, out };
}

/** Only what the manifest lists as open. If that leaves anything out, the copy is marked as partial. */
function uploadedFiles(job: Job, root: string): Map<string, string> {
  const { manifest } = readEvidence(root);
  const open = manifest.files.filter(({ disclosure }) => disclosure === "open").map(({ path }) => path);
  const own = [manifestName(manifest.kind), CHECKSUMS, ...(existsSync(join(root, SIGNATURE)) ? [SIGNATURE] : [])];
  const files = new Map([...open, ...own].map((path) => [path, join(root, path)]));
  if (open.length < manifest.files.length) {
    const marker = job.tempPath(WITHHELD);
    writeFileSync(marker, formatWithheld(manifest));
    files.set(WITHHELD, marker);
  }
  return files;
}

/** The folder that `dir` and `artifact` name, downloaded where need be. */
export async function evidenceFolder(
  job: Job,
  { dir, artifact }: { dir?: string; artifact?: string },
): Promise<string> {
  if (!artifact) return dir ?? fail(problem("usage", "Give the input dir or the input artifact."));
  const folder = dir ?? job.tempPath("evidence");
  await downloadArtifact(artifact, folder);
  return folder;
}
