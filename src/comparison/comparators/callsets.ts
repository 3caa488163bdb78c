import { ok } from "node:assert";
import { join } from "node:path";
import { quote } from "../../core/text.ts";
import { problem } from "../codes.ts";
import type { PinnedInputs } from "../inputs/pinned-inputs.ts";
import type { CallsetRecord } from "../run/journal.ts";
import { keepOutputs, type Run } from "../run/run.ts";
import { sideBySide } from "../run/side-by-side.ts";
import { runCommand } from "../tools/run-command.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { SampleComparator } from "./comparator.ts";
import { copiedTruth } from "./truth-copies.ts";

/** A comparator's callset, on this machine. */
export interface Callset {
  record: CallsetRecord;
  /** The folder that the record's paths start from. */
  root: string;
  /** Its files, without their indexes. */
  paths: string[];
}

export function produceCallsets(
  run: Run,
  tools: Toolbox,
  comparators: readonly SampleComparator[],
): Promise<Callset[]> {
  return sideBySide(run, "Comparators", comparators, (part, comparator) =>
    produceCallset({ ...part, sample_id: comparator.sample_id }, tools, comparator),
  );
}

async function produceCallset(run: Run, tools: Toolbox, comparator: SampleComparator): Promise<Callset> {
  const { id, declared_engine = id, mode, sample } = comparator.declared;
  const inputs = comparator.callsetInputs;
  const record: CallsetRecord = {
    id,
    sample_id: run.sample_id,
    declared_engine,
    mode,
    sample,
    inputs,
    files: [],
    steps: [],
    outputs: [],
  };
  // Before anything is awaited, so that the manifest's order is the plan's.
  run.journal.callsets.push(record);
  const made = await comparator.produce({
    run: (command) => runCommand(run, tools, command, record),
    runWorkflow: (workflow) => {
      ok(tools.runWorkflow, "No workflow was selected.");
      return tools.runWorkflow(workflow, record, run);
    },
    locate: (file) => tools.pinned.file(file.id),
    keep: (outputs) => keepOutputs(run, outputs),
  });
  Object.assign(record, made);
  const twin = copiedTruth(run.plan.value, record);
  const message = `Caller ${quote(comparator.key)} wrote exactly the bytes of ${twin}, so the gate will fail.`;
  if (twin) run.warnings.push(problem("callset_is_truth", message, run.plan.locate(comparator.at)));
  return callsetAt(run.evidence.root, tools.pinned, record);
}

export function callsetAt(root: string, pinned: PinnedInputs, record: CallsetRecord): Callset {
  const paths = [...record.inputs.map((id) => pinned.input(id).real), ...record.files.map((file) => join(root, file))];
  return { record, root, paths };
}

export function callsetsOf(callsets: readonly Callset[], sample: { id?: string }): Callset[] {
  return callsets.filter(({ record }) => record.sample_id === sample.id);
}

/** A callset as the built-in evaluator takes it. */
export const toScore = ({ record: { id, sample }, paths }: Callset) => ({ id, sample, files: paths });
