import { problemsOf } from "../../core/errors.ts";
import { readEvidence } from "../../evidence/verify.ts";
import type { Review } from "../../gate/review/pull-request.ts";
import { downloadArtifact } from "./artifacts.ts";
import type { Job } from "./define.ts";

export type Baseline = { dir: string; run: number } | { dir?: undefined; absent: string };

/**
 * The evidence that this very workflow uploaded in a successful run for a push of the base commit to this repository.
 * A pull request can make any other run, and put what it likes in its artifacts.
 */
export async function findBaseline(
  job: Job,
  { commit, base }: Review,
  artifact: string,
  token?: string,
): Promise<Baseline> {
  if (!base || !token) return { absent: base ? "the action has no token" : "the plan is new" };
  const { GITHUB_REPOSITORY: repository = "", GITHUB_WORKFLOW_REF: reference, GITHUB_WORKFLOW: name } = job.host.env;
  const [owner = "", repo = ""] = repository.split("/");
  try {
    const { getOctokit } = await import("@actions/github");
    const github = getOctokit(token);
    const query = { owner, repo, head_sha: commit, event: "push", status: "success", per_page: 100 } as const;
    const run = (await github.paginate(github.rest.actions.listWorkflowRunsForRepo, query)).find(
      (it) =>
        it.head_sha === commit &&
        it.event === "push" &&
        it.conclusion === "success" &&
        it.head_repository?.full_name === repository &&
        (reference ? reference.startsWith(`${repository}/${it.path}@`) : it.name === name),
    );
    if (!run) return { absent: "this workflow has no successful push run at the base commit" };
    const dir = job.tempPath("baseline");
    await downloadArtifact(artifact, dir, {
      findBy: { token, workflowRunId: run.id, repositoryOwner: owner, repositoryName: repo },
    });
    const ranBasePlan = readEvidence(dir).manifest.plan_digest === base.digest;
    return ranBasePlan ? { dir, run: run.id } : { absent: `run ${run.id} did not execute the base commit's plan` };
  } catch (error) {
    const cause = "status" in (error as object) ? (error as Error).message : problemsOf(error)[0]?.message;
    return { absent: `it could not be fetched, which needs \`actions: read\` (${cause})` };
  }
}
