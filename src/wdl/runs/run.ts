import { unlink } from "node:fs/promises";
import { join } from "node:path";
import { requireApproved } from "../../core/approval.ts";
import { canonicalJson, type Digest, digestOf, type Sha256 } from "../../core/digest.ts";
import { formatDocument } from "../../core/document.ts";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import type { Problem } from "../../core/problems.ts";
import { removeTree } from "../../core/tree.ts";
import { WORK } from "../../evidence/names.ts";
import { Recorder } from "../../evidence/recorder.ts";
import { BUNDLE_MANIFEST } from "../bundles/manifest.ts";
import type { WorkflowResult } from "../engine/context.ts";
import { snapshotMapped } from "../engine/mapped-files.ts";
import { inputsFolder, type Orchestrator, orchestratorOn } from "../engine/orchestrator.ts";
import type { TaskRecord, TaskStatus } from "../engine/records.ts";
import type { Settings } from "../settings.ts";
import { withMiniwdl } from "../source/bridge/miniwdl.ts";
import { bundleSource } from "../source/source.ts";
import { detailOf, type RunDetail } from "./detail.ts";
import { bindingOf, changesSince, recallFingerprint } from "./fingerprint.ts";
import { valuesUnder } from "./input-files.ts";
import { ActiveRun, statusAfter } from "./lifecycle.ts";
import { pythonFacts, requireFitMachine, sandboxRequestOf } from "./machine.ts";
import { admit, planOf, type RunRequest, type Survey, survey } from "./plan.ts";
import type { RunPlan } from "./plan-schema.ts";
import { EVIDENCE } from "./record.ts";
import { type Result, writeResult } from "./result.ts";
import { resumedFolders } from "./resume.ts";
import { takeSnapshots } from "./snapshot.ts";
import { noteTask, tasksOf } from "./tasks.ts";

export interface ApprovedRequest extends RunRequest {
  approve: Digest;
  fingerprint?: string;
  sign_key?: string;
  resume?: string;
}

export interface FinishedRun extends RunDetail {
  problems: Problem[];
  warnings: Problem[];
}

/** A run that is approved, with its inputs in place and its sandbox open. No task has started. */
interface Launch {
  found: Survey;
  plan: RunPlan;
  hashes: Sha256[];
  urls: Record<string, string>;
  recorder: Recorder;
  orchestrator: Orchestrator;
}

export async function runApproved(host: Host, settings: Settings, request: ApprovedRequest): Promise<FinishedRun> {
  const admission = admit(host, settings, request);
  const fingerprint = request.fingerprint ?? recallFingerprint(admission.root, request.approve);
  const approved = (plan: RunPlan) => {
    requireApproved(digestOf(plan), request.approve, fingerprint && changesSince(fingerprint, plan));
    return plan;
  };
  const found = await withMiniwdl(host, (miniwdl) => survey(miniwdl, admission));
  // File facts are judged before anything is copied. Contents are judged by their snapshots, so they are read once.
  const byFacts = (request.bind ?? bindingOf(fingerprint)) === "stat" ? approved(planOf(found)) : undefined;
  const warnings = requireFitMachine(found);
  const resumed = request.resume ? await resumedFolders(host, found.root, request.resume) : [];
  const run = new ActiveRun(host, found.root, found.bundle, request.approve, request.resume);
  let launch: Launch | undefined;
  try {
    const recorder = new Recorder(run.host, { out: join(run.folder, EVIDENCE), sign_key: request.sign_key });
    launch = await recorder.prepare(async () => {
      warnings.push(...(await recorder.reuse(resumed, "restricted")));
      const hashes = await takeSnapshots(run.host, found, recorder.folder);
      const plan = byFacts ?? approved(planOf(found, hashes));
      const urls = await snapshotMapped(run.host, found.mapped, inputsFolder(recorder.folder));
      const sandbox = await recorder.openSandbox(sandboxRequestOf(found, request.approve));
      const setup = { runner: found.runner, backing: "disk", disclosure: "restricted" } as const;
      const orchestrator = orchestratorOn(run.host, recorder.folder, sandbox, setup);
      return { found, plan, hashes, urls, recorder, orchestrator };
    });
    return { ...(await recordRun(run, launch)), warnings };
  } catch (error) {
    if (!launch && !run.host.signal.aborted) {
      run.withdraw();
      throw error;
    }
    // The run has no finished evidence. Its snapshots go first, which also makes room on a full disk.
    removeTree(join(run.folder, EVIDENCE, WORK));
    const problems = [...problemsOf(launch ? error : run.host.signal.reason)];
    return { ...detailOf(run.end(problems)), problems, warnings };
  }
}

async function recordRun(run: ActiveRun, launch: Launch): Promise<Omit<FinishedRun, "warnings">> {
  const { found, plan, hashes, recorder } = launch;
  const { id, owner, started_at, plan_digest } = run.record;
  let tasks: TaskRecord[] = [];
  let result: Result | undefined;
  const { evidence, problems } = await recorder.record(
    async () => {
      const ran = await runWorkflow(run, launch);
      tasks = ran.tasks;
      if (ran.problems.length === 0) result = writeResult(recorder.folder, ran, found.bundle, plan);
      return ran.problems;
    },
    (all) => ({
      ...{ kind: "wdl-run", status: statusAfter(all), plan_digest, run_id: id, owner, started_at, tasks },
      ...{ bundle: plan.bundle, urls: plan.urls, images: plan.images, runner: plan.runner, python: pythonFacts(found) },
      inputs: plan.files.map(({ stat, ...file }, index) => ({ ...file, sha256: hashes[index] })),
    }),
  );
  const ended = run.end(problems, evidence.digest);
  const shown = problems.length === 0 ? result : undefined;
  return { ...ended, out: evidence.root, tasks: tasksOf(ended, evidence), result: shown, problems };
}

async function runWorkflow({ folder, record }: ActiveRun, launch: Launch): Promise<WorkflowResult> {
  const { found, plan, urls, orchestrator } = launch;
  const evidence = launch.recorder.folder;
  const { bundle, images, budgets } = found;
  const inputFolder = inputsFolder(evidence);
  const work = async () => {
    evidence.write("plan.json", canonicalJson(plan), "open");
    evidence.write(`bundle/${BUNDLE_MANIFEST}`, formatDocument(bundle.manifest), "open");
    for (const [path, bytes] of bundle.files) evidence.write(`bundle/${path}`, bytes, "open");
    await orchestrator.proof();
    const inputs = valuesUnder(inputFolder, found.staged);
    const watch = { label: `Running ${record.id}`, onTask: (task: TaskStatus) => noteTask(folder, task) };
    return orchestrator.run({ source: bundleSource(bundle), inputs, inputFolder, urls, images, budgets, ...watch });
  };
  const ran = await work().finally(() => orchestrator.close());
  // Freeing a large file keeps a core busy, so the snapshots go side by side. Whatever stays goes with their folder.
  await Promise.allSettled(found.files.map(({ staged }) => unlink(join(inputFolder, staged))));
  return ran;
}
