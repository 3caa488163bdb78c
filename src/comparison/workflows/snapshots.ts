import { ok } from "node:assert";
import { basename, join } from "node:path";
import { failIfAny } from "../../core/problems.ts";
import { requireFreeSpace } from "../../core/tree.ts";
import { problem } from "../../evidence/codes.ts";
import { stageFiles } from "../../files/stage.ts";
import type { WorkflowRequest } from "../../wdl/engine/context.ts";
import { snapshotMapped } from "../../wdl/engine/mapped-files.ts";
import { stager } from "../../wdl/engine/snapshot-names.ts";
import type { MappedFile } from "../../wdl/source/urls.ts";
import { inWrittenOrder } from "../../wdl/source/values.ts";
import type { PinnedInputs } from "../inputs/pinned-inputs.ts";
import { inputFiles } from "../plan/resolve.ts";
import { fillInputs, type PlanWorkflow } from "../plan/workflows.ts";
import type { Run, Workspace } from "../run/run.ts";

type Given = Pick<WorkflowRequest, "inputs" | "inputFolder" | "neighbours" | "urls">;

/** The pinned file behind each of a workflow's URLs. */
export function mappedFiles(pinned: PinnedInputs, { words }: PlanWorkflow): MappedFile[] {
  return words.flatMap(({ field, key: url, files }) => {
    const read = field === "files" ? files.map(({ id }) => pinned.file(id)) : [];
    return read.map(({ real, hashed }) => ({ url, path: real, sha256: hashed.sha256 }));
  });
}

function givenFiles(plan: Workspace["plan"], { words }: PlanWorkflow) {
  const named = words.flatMap(({ field, files }) => (field === "inputs" ? files.map(({ input }) => input) : []));
  return inputFiles(plan, named);
}

export function snapshotBytes({ plan }: Workspace, pinned: PinnedInputs, workflow: PlanWorkflow): number {
  return givenFiles(plan, workflow).reduce((sum, { id }) => sum + pinned.file(id).hashed.size, 0);
}

/** Copies what a workflow is given, and nothing else, to a folder of its own. An input's sidecars lie beside it. */
export async function snapshotInputs(
  run: Run,
  pinned: PinnedInputs,
  workflow: PlanWorkflow,
  inputFolder: string,
): Promise<Given> {
  const { host, plan, evidence } = run;
  const stage = stager();
  const files = givenFiles(plan, workflow).map((file) => {
    const { real, hashed } = pinned.file(file.id);
    return { ...file, real, pin: hashed, staged: stage(join(file.input, basename(file.source.path))) };
  });
  const bytes = snapshotBytes(run, pinned, workflow);
  requireFreeSpace(inputFolder, bytes, "A workflow gets copies of its inputs. Write the evidence to a larger disk.");
  const copies = await stageFiles(host, files, { folder: inputFolder, mode: 0o444 });
  const changed = copies.filter(({ pin, sha256 }) => sha256 !== pin.sha256);
  failIfAny(changed.map(({ label }) => problem("protected_file_changed", `${label} changed since it was checked.`)));
  evidence.finished?.contents.rememberCopies(inputFolder, copies);
  const pathOf = ({ id }: { id: string }) => {
    const copy = files.find((it) => it.id === id);
    ok(copy, `${id} was not copied.`);
    return join(inputFolder, copy.staged);
  };
  const sidecarsOf = (input: string) => files.filter((it) => it.input === input && it.kind === "sidecar").map(pathOf);
  return {
    inputFolder,
    inputs: inWrittenOrder(fillInputs(workflow, pathOf), plan.locate, [...workflow.at, "inputs"]),
    neighbours: Object.fromEntries(
      files.filter(({ kind }) => kind === "input").map((it) => [pathOf(it), sidecarsOf(it.input)]),
    ),
    urls: await snapshotMapped(host, mappedFiles(pinned, workflow), inputFolder),
  };
}
