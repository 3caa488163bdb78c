import * as fs from "node:fs";
import { removeTree } from "../../core/tree.ts";
import { settles } from "../../isolation/processes.ts";
import type { Step, StepResult } from "../../isolation/spec.ts";
import { tailOf } from "../supervisor/capture.ts";
import type { Job } from "./client.ts";
import { awaitView, notShared, outputsOf } from "./file-views.ts";
import { isInterruption, jobProblem, stopped } from "./job-end.ts";
import { type JobFolder, type Report, readWhole } from "./job-folder.ts";
import { noteStart } from "./restart.ts";
import { type Cluster, submit } from "./submit.ts";

/** A step from its first submission to its result. */
export async function runAsJob(cluster: Cluster, step: Step, signal: AbortSignal): Promise<StepResult> {
  const restarts: NonNullable<StepResult["restarts"]> = [];
  const backToStart = noteStart(step);
  for (;;) {
    const { id, folder } = await cluster.oneSbatch(submit, cluster, step, signal);
    const job = await cluster.queue.outcomeOf(id, signal, step.onStart).finally(() => folder.withdraw());
    const result = await resultOf(cluster, step, job, folder, signal);
    const { problem, node } = result;
    const mayRestart = problem && isInterruption(problem) && restarts.length < cluster.settings.restarts;
    if (!mayRestart || !backToStart(folder.path)) return { ...result, ...(restarts.length > 0 && { restarts }) };
    restarts.push({ node, problem: problem.code });
  }
}

/** A report counts only if Slurm let the job complete: a tool may answer Slurm's SIGTERM with status 0. */
async function resultOf({ local, settings }: Cluster, step: Step, job: Job, folder: JobFolder, signal: AbortSignal) {
  const seconds = settings.file_wait_seconds;
  const mayHaveReported = job.state === "COMPLETED" || job.state === "UNKNOWN";
  if (mayHaveReported) await settles(() => signal.aborted || fs.existsSync(folder.reportFile), seconds * 1000);
  const report = mayHaveReported && readWhole<Report>(folder.reportFile);
  if (!report) {
    const problem = job.state === "COMPLETED" ? notShared(step.label, folder.path) : jobProblem(step, job);
    const excerpt = problem.excerpt ?? tailOfFile(folder.logFile) ?? tailOfFile(step.logFile);
    return { ...stopped({ ...problem, excerpt }), node: job.node || undefined };
  }
  const { result, isolation, outputs } = report;
  if (isolation) local.addNode(result.node as string, isolation);
  const unseen = await awaitView(step, outputs, () => outputsOf(step), seconds, signal);
  removeTree(folder.path);
  return unseen ? { ...result, exitCode: null, problem: unseen } : result;
}

function tailOfFile(path: string): string | undefined {
  return fs.existsSync(path) ? tailOf(fs.readFileSync(path)) : undefined;
}
