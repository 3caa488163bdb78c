import { join } from "node:path";
import { type PlanDocument, readPlan } from "../../comparison/plan/read.ts";
import { LAYOUT } from "../../comparison/run/layout.ts";
import { problemsOf } from "../../core/errors.ts";
import { basesOf, basisDifferences } from "../../gate/basis.ts";
import { downloadArtifact } from "./artifacts.ts";
import type { Job } from "./define.ts";
import { eventPayload, pullRequestOf } from "./event.ts";
import { WorkflowRuns } from "./workflow-runs.ts";

export interface BaselineQuery {
  commit: string;
  /** The base commit's plan, and the pull request's. */
  base: PlanDocument;
  plan: PlanDocument;
  artifact: string;
  token?: string;
  /** How long to wait for a run that has not ended. */
  minutes: number;
}

/** The evidence's folder, if there is any, and a sentence for the report. */
interface Baseline {
  dir?: string;
  note: string;
}

const absent = (why: string): Baseline => ({ note: `No run of the base commit is compared: ${why}.` });
const basisChanges = (a: PlanDocument, b: PlanDocument) => basisDifferences(basesOf(a.value), basesOf(b.value));

/** The evidence that this workflow uploaded in a successful run of the base commit. */
export async function findBaseline(job: Job, query: BaselineQuery): Promise<Baseline> {
  const { base, plan, token } = query;
  const changed = basisChanges(base, plan);
  if (changed.length > 0) return absent(`the base commit has another ${changed.join(" and ")}`);
  if (!token) return absent("the action has no token");
  try {
    return await search(job, await WorkflowRuns.open(job.host, token), query);
  } catch (error) {
    job.host.signal.throwIfAborted();
    return absent(`it could not be fetched, which needs \`actions: read\` (${reasonOf(error)})`);
  }
}

async function search(job: Job, workflow: WorkflowRuns, query: BaselineQuery): Promise<Baseline> {
  const { base, artifact, minutes } = query;
  const commit = await baselineCommit(job, workflow, query.commit);
  const atBase = commit === query.commit;
  const place = atBase ? "the base commit" : `${commit.slice(0, 12)}, where the base branch left the default branch`;
  const reasons = [];
  for await (const run of workflow.successesAt(commit, minutes)) {
    const dir = job.tempPath("baseline");
    try {
      await downloadArtifact(artifact, dir, workflow.artifactsOf(run));
      const ran = readPlan(join(dir, LAYOUT.plan));
      // The branches between may have changed how a comparator runs.
      if (atBase ? ran.digest === base.digest : basisChanges(ran, base).length === 0)
        return { dir, note: `The baseline is the artifact of run ${run}, at ${place}.` };
      reasons.push(`run ${run} did not execute the base commit's plan`);
    } catch (error) {
      reasons.push(`the artifact of run ${run} is gone or unreadable (${reasonOf(error)})`);
    }
  }
  if (await workflow.isRunningAt(commit))
    return absent(`the run at ${place} has not ended. Run this job again once it has, or raise \`baseline-wait\``);
  const why = reasons[0] ?? `this workflow has no successful run at ${place}`;
  return absent(`${why}. Start the workflow by hand on the base branch, then update the pull request or run it again`);
}

/**
 * The base of a stacked pull request is another's head, which only that pull request has run. The whole stack is then
 * held against the commit of the default branch that it grew from. No other base ever gets an older baseline, since a
 * pull request could undo whatever has been gained since.
 */
async function baselineCommit({ host }: Job, workflow: WorkflowRuns, commit: string): Promise<string> {
  const trunk = eventPayload(host).repository?.default_branch;
  const isStacked = trunk && pullRequestOf(host)?.branch !== trunk && (await workflow.ranOnlyAsPullRequest(commit));
  return isStacked ? workflow.forkPoint(trunk, commit) : commit;
}

function reasonOf(error: unknown): string | undefined {
  return error instanceof Error && "status" in error ? error.message : problemsOf(error)[0]?.message;
}
