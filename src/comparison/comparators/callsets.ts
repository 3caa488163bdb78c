import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { quote } from "../../core/text.ts";
import { sidecarsOf } from "../../files/sidecars.ts";
import { problem } from "../codes.ts";
import type { ReadFile } from "../inputs/read.ts";
import { callerJob, callsetInputs, callsetRoles } from "../plan/commands.ts";
import type { Caller } from "../plan/schema.ts";
import { isSlot } from "../plan/tool-schema.ts";
import type { CallsetRecord } from "../run/journal.ts";
import { LAYOUT } from "../run/layout.ts";
import { keepOutputs, type Run } from "../run/run.ts";
import { runJob } from "../tools/run-command.ts";
import { copiedTruth } from "./truth-copies.ts";

/** The first phase. Callers run one at a time, since a real one takes the whole machine. */
export async function runCallers(run: Run): Promise<CallsetRecord[]> {
  for (const comparator of run.scope.comparators) {
    const { id, declared_engine, mode, sample } = comparator;
    const inputs = callsetInputs(comparator);
    const record: CallsetRecord = { id, declared_engine, mode, sample, inputs, files: [], steps: [], outputs: [] };
    run.journal.callsets.push(record);
    if (comparator.mode === "execute") await runCaller(run, comparator, record);
    else if (isSlot(comparator.callset_input))
      await keepSlot(run, run.files.get(comparator.callset_input) as ReadFile, record);
  }
  return run.journal.callsets;
}

async function runCaller(run: Run, caller: Caller, record: CallsetRecord): Promise<void> {
  const job = callerJob(run.plan.value, caller);
  await runJob(run, job, { record, sample: caller.sample });
  const callset = callsetRoles(caller).flatMap((role) => record.outputs.filter((output) => output.role === role));
  record.files = callset.map(({ path }) => path);
  const twin = copiedTruth(run.plan.value, record);
  const message = `Caller ${quote(caller.id)} wrote exactly the bytes of ${twin}, so the gate will fail.`;
  if (twin) run.warnings.push(problem("callset_is_truth", message, run.plan.locate(job.at)));
}

/**
 * No plan pins a slot's callset, so the evidence keeps a copy, with its indexes. Of the file's name, which may be a
 * patient's, only the ending reaches the manifest.
 */
async function keepSlot(run: Run, { path, real }: ReadFile, record: CallsetRecord): Promise<void> {
  const name = basename(path);
  const callset = `${LAYOUT.slotCallsets}/${record.id}/callset${/(\.[a-z]{1,5})?(\.b?gz)?$/.exec(name)?.[0]}`;
  const indexes = sidecarsOf(path).filter((index) => index.startsWith(path));
  record.outputs = await keepOutputs(run, [
    { role: "callset", source: real, path: callset, by: "copy" },
    ...indexes.map((index) => ({
      role: "index",
      source: realpathSync(index),
      path: callset + index.slice(path.length),
      by: "copy" as const,
    })),
  ]);
  record.files = [callset];
}
