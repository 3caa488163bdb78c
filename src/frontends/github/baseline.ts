import { join } from "node:path";
import { type PlanDocument, readPlan } from "../../comparison/plan/read.ts";
import { LAYOUT } from "../../comparison/run/layout.ts";
import type { Digest } from "../../core/digest.ts";
import { problemsOf } from "../../core/errors.ts";
import { basesOf, basisDifferences, type SampleBasis } from "../../gate/basis.ts";
import type { HistoryRecord } from "../../gate/history/record.ts";
import { samplesOf } from "../../scoring/scores.ts";
import { downloadArtifact } from "./artifacts.ts";
import type { Job } from "./define.ts";
import { eventPayload, pullRequestOf } from "./event.ts";
import { HISTORY_KEY_FILE, type RecordQuery, recordedRuns } from "./recorded-baseline.ts";
import type { WorkflowRuns } from "./workflow-runs.ts";

interface UploadQuery extends Pick<RecordQuery, "base" | "artifact" | "token"> {
  commit: string;
  /** How long to wait for a run that has not ended. */
  minutes: number;
}

/** The artifact of the commit that a pull request is held against, or why there is none. */
export interface Upload {
  commit: string;
  uploaded: Baseline;
}

export interface BaselineQuery extends UploadQuery, RecordQuery {
  /** The pull request's plan. `base` is the base commit's. */
  plan: PlanDocument;
  /** What this job has already looked for. */
  found?: Upload;
}

/** The evidence's folder or the history's record, if there is either, and a sentence for the report. */
export interface Baseline {
  dir?: string;
  recorded?: HistoryRecord;
  note: string;
}

const absent = (why: string): Baseline => ({ note: `No run of the base commit is compared: ${why}.` });
const basisChanges = (a: PlanDocument, b: PlanDocument) => basisDifferences(basesOf(a.value), basesOf(b.value));

/** The evidence that this workflow uploaded in a successful run of the base commit, or else its scores in the history. */
export async function findBaseline(job: Job, query: BaselineQuery): Promise<Baseline> {
  const changed = basisChanges(query.base, query.plan);
  if (changed.length > 0) return absent(`the base commit has another ${changed.join(" and ")}`);
  const { commit, uploaded } = query.found?.uploaded.dir ? query.found : await findUploaded(job, query);
  if (uploaded.dir) return uploaded;
  const lacking = (why: string) => ({ note: `${uploaded.note} ${why}` });
  try {
    const runs = await recordedRuns(job.host, query, commit);
    if (!runs) return uploaded;
    const recorded = runs.find((it) => isOfBase(query, commit, it.plan_digest, samplesOf(it.scores)));
    if (!recorded) return lacking(`The history has no run of its plan there that ${HISTORY_KEY_FILE} vouches for.`);
    const note = `The baseline is the history's signed record, at ${placeOf(query, commit)}. It has scores alone, so no lost variant is named.`;
    return { recorded, note };
  } catch (error) {
    job.host.signal.throwIfAborted();
    return lacking(`The history could not be read (${reasonOf(error)}).`);
  }
}

export async function findUploaded(job: Job, query: UploadQuery): Promise<Upload> {
  let { commit } = query;
  if (!query.token) return { commit, uploaded: absent("the action has no token") };
  try {
    const workflow = new (await import("./workflow-runs.ts")).WorkflowRuns(job.host, query.token);
    commit = await baselineCommit(job, workflow, commit);
    return { commit, uploaded: await search(job, workflow, query, commit) };
  } catch (error) {
    job.host.signal.throwIfAborted();
    return { commit, uploaded: absent(`it could not be fetched, which needs \`actions: read\` (${reasonOf(error)})`) };
  }
}

function placeOf(query: UploadQuery, commit: string): string {
  return commit === query.commit
    ? "the base commit"
    : `${commit.slice(0, 12)}, where the base branch left the default branch`;
}

/** Between an older commit and the base, the branches may have changed how a comparator runs. */
function isOfBase(query: UploadQuery, commit: string, digest: Digest, bases: readonly SampleBasis[]): boolean {
  const { base } = query;
  return commit === query.commit ? digest === base.digest : basisDifferences(bases, basesOf(base.value)).length === 0;
}

async function search(job: Job, workflow: WorkflowRuns, query: UploadQuery, commit: string): Promise<Baseline> {
  const { artifact, minutes } = query;
  const place = placeOf(query, commit);
  const reasons = [];
  for await (const run of workflow.successesAt(commit, minutes)) {
    const dir = job.tempPath("baseline");
    try {
      await downloadArtifact(artifact, dir, workflow.artifactsOf(run));
      const ran = readPlan(join(dir, LAYOUT.plan));
      if (isOfBase(query, commit, ran.digest, basesOf(ran.value)))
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
