import { existsSync } from "node:fs";
import { join } from "node:path";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { failIfAny } from "../../core/problems.ts";
import { kernelText, limitReached } from "../../isolation/processes.ts";
import type { IsolationRecord } from "../../isolation/spec.ts";
import { bootOf, thisOwner } from "../owner.ts";
import { withSandbox } from "../sandbox.ts";
import { awaitView, inputsOf, outputsOf } from "./file-views.ts";
import { outOfMemory } from "./job-end.ts";
import { JobFolder, type Order, type Report, readWhole, writeWhole } from "./job-folder.ts";

const WITHDRAWAL_CHECK_MS = 500;

/** What a job does on its node: one step, as the local executor runs it. False when it leaves no report. */
export async function carryOut(jobHost: Host, path: string): Promise<boolean> {
  const { SLURM_JOB_ID: id = "", SLURMD_NODENAME: node = "" } = jobHost.env;
  const folder = new JobFolder(path);
  const order = readWhole<Order>(folder.orderFile);
  if (!order || folder.claim(id) !== undefined) return false;
  const withdrawal = new AbortController();
  setInterval(() => existsSync(folder.orderFile) || withdrawal.abort(), WITHDRAWAL_CHECK_MS).unref();
  const host = { ...jobHost, ...order.host, signal: AbortSignal.any([jobHost.signal, withdrawal.signal]) };
  const { result, isolation } = await runStep(host, order, folder, node).catch((error) => ({
    result: { exitCode: null, seconds: 0, problem: problemsOf(error)[0] },
    isolation: undefined,
  }));
  if (host.signal.aborted) return false;
  // Even after exit 0: a pipeline can lose one process to the job's limit and leave a short result.
  const isJobsOwnGroup = kernelText("/proc/self/cgroup").match(new RegExp(`^\\d+:(memory)?:.*/job_${id}/`, "m"));
  const starved = isJobsOwnGroup && limitReached(process.pid) === "memory";
  const problem = starved ? { ...outOfMemory(order.step), excerpt: result.problem?.excerpt } : result.problem;
  const report: Report = { result: { ...result, node, problem }, isolation, outputs: outputsOf(order.step) };
  writeWhole(folder.reportFile, report);
  return true;
}

async function runStep(host: Host, order: Order, folder: JobFolder, node: string): Promise<Omit<Report, "outputs">> {
  const { step, request, inputs, fileWaitSeconds } = order;
  const unseen = await awaitView(step, inputs, () => inputsOf(step), fileWaitSeconds, host.signal);
  failIfAny(unseen ? [unseen] : []);
  // A node that has restarted is probed again.
  const proofFile = join(order.proofs, `${node}-${bootOf(thisOwner())}`);
  const proven = readWhole<IsolationRecord>(proofFile);
  // Its own work folder, since clean-up on this node removes that of a job that was killed.
  return withSandbox(host, { ...request, workFolder: folder.path, proven }, async (sandbox) => {
    const isolation = await sandbox.proof();
    if (!proven) writeWhole(proofFile, isolation);
    return { isolation, result: await sandbox.run({ ...step, hidden: [...step.hidden, request.workFolder] }) };
  });
}
