import { ok } from "node:assert";
import { mkdtempSync } from "node:fs";
import { basename, join } from "node:path";
import { fail, failIfAny } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { freeBytes, removeTree } from "../../core/tree.ts";
import type { Sandbox } from "../../execution/executor.ts";
import { Scheduler } from "../../execution/scheduler.ts";
import { inputsFolder, type Orchestrator, orchestratorOn } from "../../wdl/engine/orchestrator.ts";
import { urlPins } from "../../wdl/source/urls.ts";
import { problem } from "../codes.ts";
import type { Produced } from "../comparators/comparator.ts";
import type { PinnedInputs } from "../inputs/pinned-inputs.ts";
import { isSlot } from "../plan/tool-schema.ts";
import type { CallsetRecord, OutputRecord } from "../run/journal.ts";
import { keyOf } from "../run/layout.ts";
import { checkpoint, keepOutputs, type Run } from "../run/run.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { LoadedWorkflow } from "./load.ts";
import type { WorkflowRecord } from "./record.ts";
import { mappedFiles, snapshotBytes, snapshotInputs } from "./snapshots.ts";

/** Of the free disk. The rest is for what the tasks write. */
const SNAPSHOT_SHARE = 0.25;

/** Records what the run's workflows are made of, and returns the way to run one. They share one orchestrator. */
export function prepareWorkflows(
  run: Run,
  pinned: PinnedInputs,
  sandbox: Sandbox,
  hidden: readonly string[],
): Toolbox["runWorkflow"] {
  const { disclosure } = run;
  run.journal.workflows = run.workflows.map((workflow) => keepSources(run, pinned, workflow));
  let orchestrator: Orchestrator | undefined;
  // Each holds copies of its inputs, so workflows go side by side only while the disk has room for those.

  const disk = new Scheduler({ cpus: 0, memory_bytes: SNAPSHOT_SHARE * freeBytes(run.work) });
  return async (planned, record, { host, onStart }) => {
    const workflow = run.workflows.find((it) => it.planned === planned);
    ok(workflow, "A workflow that was not selected is being started.");
    const setup = { runner: workflow.runner, wdlVersion: workflow.description.wdl_version, hidden, disclosure };
    orchestrator ??= orchestratorOn(run.host, run.evidence, sandbox, { ...setup, backing: "disk" });
    const start = runWorkflow.bind(null, { ...run, host, onStart }, pinned, orchestrator, workflow, record);
    const produced = await disk.run({ cpus: 0, memory_bytes: snapshotBytes(run, pinned, planned) }, host.signal, start);
    if (!produced) throw host.signal.reason;
    return produced;
  };
}

/** No plan pins the text in a slot, so the evidence keeps it. */
function keepSources({ evidence, disclosure }: Run, pinned: PinnedInputs, workflow: LoadedWorkflow): WorkflowRecord {
  const { planned, description, images, budgets } = workflow;
  const { bundle } = workflow.source;
  const sources = description.files.map(({ name, sha256, text }, index) => {
    const copy = `${planned.folder}/sources/${index + 1}.wdl`;
    evidence.write(copy, text, disclosure);
    return { name, sha256, copy };
  });
  return {
    ...{ id: planned.id, sample_id: planned.sample_id, name: description.name, wdl_version: description.wdl_version },
    slot: isSlot(planned.fields.source) ? planned.fields.source.slot : undefined,
    bundle: bundle && { name: bundle.name, digest: bundle.digest },
    source_digest: description.digest,
    sources,
    urls: urlPins(mappedFiles(pinned, planned)),
    ...{ images: images.map, default_image: images.default, budgets, runner: workflow.runner.identity },
  };
}

async function runWorkflow(
  run: Run,
  pinned: PinnedInputs,
  orchestrator: Orchestrator,
  { planned, source, images, budgets, callset }: LoadedWorkflow,
  record: CallsetRecord,
): Promise<Produced> {
  const name = `the workflow ${quote(keyOf(planned))}`;
  const folder = mkdtempSync(join(inputsFolder(run.evidence), "workflow-"));
  const request = { source, images, budgets, copyInputs: planned.fields.copy_inputs, under: planned.folder };
  const given = await snapshotInputs(run, pinned, planned, folder);
  const ran = await orchestrator.run({
    ...request,
    ...given,
    label: `Running ${name}`,
    signal: run.host.signal,
    onTask: ({ state }) => state === "running" && run.onStart?.(),
  });
  // Losing its other name changes a file's times, which a checkpoint would take for tampering.
  await orchestrator.cleared();
  removeTree(folder);
  record.tasks = ran.tasks;
  const logs = ran.tasks.length > 0 ? `The tasks' logs are under ${planned.folder}/tasks.` : "";
  failIfAny(ran.problems.map((it) => ({ ...it, hint: `${it.hint ?? ""} ${logs}`.trim() || undefined })));
  await checkpoint(run, name);
  const outputs = ran.artifacts.map(({ output: role, ...file }) => ({ role, ...file }));
  run.checkpoints.protectOutputs(run.evidence.root, outputs);
  const files = callset.flatMap((role) => {
    const paths = outputs.filter((output) => output.role === role).map(({ path }) => path);
    const message = `The output ${quote(role)} of ${name} holds no file, so there is no callset.`;
    return paths.length > 0
      ? paths
      : fail(problem("callset_absent", message, run.plan.locate([...planned.at, "callset"])));
  });
  return { outputs: [...outputs, ...(await placeIndexes(run, outputs, files))], files };
}

/** Each output has a folder of its own, and an evaluator looks for a callset's index beside it. */
function placeIndexes(run: Run, outputs: readonly OutputRecord[], files: readonly string[]): Promise<OutputRecord[]> {
  const copies = files.flatMap((file) =>
    [".tbi", ".csi", ".idx"].flatMap((ending) => {
      const [index, ...others] = outputs.filter(({ path }) => basename(path) === basename(file) + ending);
      if (!index || others.length > 0 || index.path === file + ending) return [];
      const source = join(run.evidence.root, index.path);
      return [{ role: index.role, source, path: file + ending, by: "copy" as const }];
    }),
  );
  // These paths already lie in their sample's folder.
  return keepOutputs({ ...run, sample_id: undefined }, copies);
}
