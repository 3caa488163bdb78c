import { existsSync } from "node:fs";
import { join } from "node:path";
import type { PlanDocument } from "../../comparison/plan/read.ts";
import { unlessFailure } from "../../core/problems.ts";
import { problem } from "../../evidence/codes.ts";
import { FINISHED_STEPS } from "../../evidence/names.ts";
import { readEvidence } from "../../evidence/verify.ts";
import type { Review } from "../../gate/review/pull-request.ts";
import { findUploaded, type Upload } from "./baseline.ts";
import type { Job } from "./define.ts";
import { runArtifactName } from "./evidence.ts";
import type { ReviewInputs } from "./review-inputs.ts";

type Asked = ReviewInputs & { reuse: string[]; artifact_name?: string };

/**
 * What a job may reuse. A runner that has not kept a folder has nothing to offer. A pull request can write to any
 * folder, so there only the base commit's artifact counts, or a kept folder that has that artifact's very manifest.
 */
export async function findReusable(
  job: Job,
  plan: PlanDocument,
  review: Pick<Review, "base" | "commit"> | undefined,
  { reuse, token, artifact_name: artifact = runArtifactName(plan.value.run_id) }: Asked,
): Promise<{ reuse: string[]; found?: Upload }> {
  const kept = reuse.filter((folder) => existsSync(folder));
  if (!review) return { reuse: kept };
  const { base, commit } = review;
  const uploadsOutputs = base?.value.data === "public";
  const sought = base && (uploadsOutputs || kept.length > 0);
  const found = sought ? await findUploaded(job, { commit, base, artifact, token, minutes: 0 }) : undefined;
  const dir = found?.uploaded.dir;
  const trusted = dir && digestAt(dir);
  const vouched = kept.filter((folder) => trusted && digestAt(folder) === trusted);
  for (const file of kept.filter((folder) => !vouched.includes(folder))) {
    const message = "Nothing is reused from this folder. No artifact of the base commit has its manifest.";
    job.warn(problem("reuse_refused", message, { file }));
  }
  const uploaded = dir && existsSync(join(dir, FINISHED_STEPS)) ? [dir] : [];
  return { reuse: [...uploaded, ...vouched], found };
}

const digestAt = (folder: string) => unlessFailure(() => readEvidence(folder).digest);
