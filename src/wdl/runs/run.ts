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
import { snapshotMapped } from "../engine/mapped-files.ts";
import { inputsFolder, type Orchestrator, orchestratorOn } from "../engine/orchestrator.ts";
import type { TaskRecord, TaskStatus } from "../engine/records.ts";
import type { Settings } from "../settings.ts";
import { withMiniwdl } from "../source/bridge/miniwdl.ts";
import { bundleSource } from "../source/source.ts";
import type { RunDetail } from "./detail.ts";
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

interface Outcome {
  problems: Problem[];
  tasks: TaskRecord[];
  result?: Result;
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
  let launch: Launch;
  try {
    const recorder = new Recorder(run.host, { out: join(run.folder, EVIDENCE), sign_key: request.sign_key });
    launch = await recorder.prepare(async () => {
      warnings.push(...(await recorder.reuse(resumed, "restricted")));
      const hashes = await takeSnapshots(run.host, found, recorder.folder);
      const plan = byFacts ?? approved(planOf(found, hashes));
      const urls = await snapshotMapped(run.host, found.mapped, inputsFolder(recorder.folder));
      const setup = { runner: found.runner, backing: "disk", disclosure: "restricted" } as const;
      const sandbox = await recorder.openSandbox(sandboxRequestOf(found, request.approve));
      const orchestrator = orchestratorOn(run.host, recorder.folder, sandbox, setup);
      return { found, plan, hashes, urls, recorder, orchestrator };
    });
  } catch (error) {
    if (!run.host.signal.aborted) {
      run.withdraw();
      throw error;
    }
    return abandon(run, run.host.signal.reason, warnings);
  }
  try {
    let outcome: Outcome = { problems: [], tasks: [] };
    const { evidence, problems } = await launch.recorder.record(
      async () => {
        outcome = await runWorkflow(run, launch);
        return outcome.problems;
      },
      (all) => manifestFields(run, launch, outcome.tasks, all),
    );
    const ended = run.end(problems, evidence.digest);
    return {
      ...ended,
      out: evidence.root,
      tasks: tasksOf(ended, evidence),
      result: problems.length === 0 ? outcome.result : undefined,
      problems,
      warnings,
    };
  } catch (error) {
    return abandon(run, error, warnings);
  }
}

async function runWorkflow({ folder, record }: ActiveRun, launch: Launch): Promise<Outcome> {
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
  if (ran.problems.length > 0) return ran;
  try {
    const result = writeResult(evidence, ran, { bundle, disclose: plan.disclose, planDigest: record.plan_digest });
    return { ...ran, result };
  } catch (error) {
    return { ...ran, problems: [...problemsOf(error)] };
  }
}

function manifestFields(
  { record }: ActiveRun,
  { found, plan, hashes }: Launch,
  tasks: TaskRecord[],
  problems: readonly Problem[],
) {
  return {
    kind: "wdl-run" as const,
    status: statusAfter(problems),
    plan_digest: record.plan_digest,
    run_id: record.id,
    owner: record.owner,
    started_at: record.started_at,
    bundle: plan.bundle,
    inputs: plan.files.map(({ stat, ...file }, index) => ({ ...file, sha256: hashes[index] })),
    urls: plan.urls,
    images: plan.images,
    runner: plan.runner,
    python: pythonFacts(found),
    tasks,
  };
}

/** Ends a run that has no finished evidence. Its snapshots go first, which also makes room on a full disk. */
function abandon(run: ActiveRun, error: unknown, warnings: Problem[]): FinishedRun {
  const problems = [...problemsOf(error)];
  removeTree(join(run.folder, EVIDENCE, WORK));
  const ended = run.end(problems);
  return { ...ended, tasks: tasksOf(ended), problems, warnings };
}
