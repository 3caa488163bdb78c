import * as fs from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import type { Problem } from "../../core/problems.ts";
import { removeTree } from "../../core/tree.ts";
import type { StepKey } from "../../execution/reuse/key.ts";
import type { StepResult } from "../../isolation/spec.ts";
import type { WorkflowContext } from "./context.ts";
import type { EndedTask } from "./keep-task.ts";
import { type TaskRecord, taskRecordSchema } from "./records.ts";
import type { TaskRequest } from "./runtime.ts";
import { inputMounts, type PlacedTask, placeTask, seenWork, settle, stepOf } from "./task-step.ts";
import { judgeTask } from "./task-verdict.ts";
import { unsuppliedProblem } from "./unsupplied.ts";
import { COMMAND, copyInputs, STDERR, STDOUT, WORK } from "./work-folder.ts";

interface Ended {
  record: TaskRecord;
  problem?: Problem;
}

/** Reuses or runs one command. Resolves to nothing when the workflow ended before its turn. */
export async function runTask(context: WorkflowContext, asked: TaskRequest): Promise<(Ended & EndedTask) | undefined> {
  const task = placeTask(context, asked);
  const { allocation, call, folder } = task;
  context.report({ call, task: task.name, state: "queued", attempt: 0 });
  const key = allocation.problem ? undefined : await keyOf(context, task);
  const earlier = key && (await context.evidence.finished?.restore(key, folder, taskRecordSchema));
  const ended = earlier ? await reuse(context, task, earlier) : await runInTurn(context, task);
  return ended && { ...ended, key, folder, inputs: task.mounted.map(({ path }) => path) };
}

function keyOf(context: WorkflowContext, task: PlacedTask): Promise<StepKey> | undefined {
  const { command, retry_commands, declarations, return_codes, fail_on_stderr } = task;
  // The command's file is not written yet, so its text stands for it.
  const step = { ...stepOf(context, task), readOnly: inputMounts(task.placed) };
  const terms = {
    command,
    retry_commands,
    declarations,
    return_codes,
    fail_on_stderr,
    copies: context.request.copyInputs,
  };
  return context.evidence.finished?.keys.of([step], terms);
}

async function reuse(context: WorkflowContext, task: PlacedTask, earlier: TaskRecord): Promise<Ended> {
  const { folder, call } = task;
  fs.writeFileSync(join(folder, COMMAND), task.command);
  for (const path of [".", ...task.mounted.map((input) => dirname(input.path))])
    fs.mkdirSync(join(folder, WORK, path), { recursive: true });
  settle(context, task);
  const logs = await keepLogs(context, folder, call);
  const own = { call, task: task.name, image: task.image, logs, retried: undefined, attempts: undefined };
  return { record: { ...earlier, ...own, reused: true } };
}

/** Runs a command in the sandbox, again if it fails and may. */
async function runInTurn(context: WorkflowContext, task: PlacedTask): Promise<Ended | undefined> {
  const { allocation, call, folder } = task;
  const reserved = {
    // A task small enough to work in memory spends half of its time waiting for its container.
    cpus: (task.cpus ? allocation.cpus : 1) / (context.backing === "memory" ? 2 : 1),
    memory_bytes: task.memory_bytes ? allocation.memory_bytes : 0,
  };
  const failed: NonNullable<TaskRecord["attempts"]> = [];
  async function attempt(): Promise<StepResult> {
    fs.mkdirSync(join(folder, WORK), { recursive: true });
    for (const name of [STDOUT, STDERR]) fs.writeFileSync(join(folder, name), "");
    fs.writeFileSync(join(folder, COMMAND), task.retry_commands?.[failed.length - 1] ?? task.command);
    if (allocation.problem) return { exitCode: null, seconds: 0, problem: allocation.problem };
    const logs = relative(context.evidence.root, folder);
    const status = { call, task: task.name, state: "running", attempt: failed.length + 1, logs } as const;
    const ended = await execute(context, task, () => context.report(status));
    if (ended.problem?.code !== "step_failed" || failed.length === allocation.retries || context.signal.aborted)
      return ended;
    failed.push(attemptOf(ended, await keepLogs(context, folder, `${call}/attempt-${failed.length + 1}`)));
    removeTree(folder);
    context.report({ ...status, state: "queued", logs: failed.at(-1)?.logs });
    return attempt();
  }
  const result = await (allocation.problem ? attempt() : context.sandbox.inTurn(reserved, context.signal, attempt));
  if (!result) return undefined;
  const { cpus, memory_bytes, clamped, ignored } = allocation;
  const last = attemptOf(result, await keepLogs(context, folder, call));
  const record = {
    call,
    task: task.name,
    image: task.image,
    resolved_image: allocation.image ?? null,
    ...last,
    problem: result.problem?.code,
    ...{ cpus, memory_bytes, clamped, ignored },
    ...(failed.length > 0 && { retried: failed.map(({ logs }) => logs), attempts: [...failed, last] }),
  };
  return { record, problem: result.problem };
}

function attemptOf({ exitCode, seconds, node, restarts }: StepResult, logs: string) {
  return { exit_code: exitCode, seconds, node, restarts, logs };
}

async function execute(context: WorkflowContext, task: PlacedTask, onStart: () => void): Promise<StepResult> {
  const work = join(task.folder, WORK);
  if (context.request.copyInputs) copyInputs(work, task.placed);
  const step = stepOf(context, task);
  // As under miniwdl, a task that only evaluates expressions starts nothing.
  const idle = [task.command, ...(task.retry_commands ?? [])].every((it) => it.trim() === "");
  const result = idle ? { exitCode: 0, seconds: 0 } : await context.sandbox.run({ ...step, onStart });
  const problem = judgeTask(task, step, result);
  if (problem) return { ...result, problem };
  settle(context, task);
  const unsupplied = idle ? [] : task.unsupplied;
  const place = { onHost: work, seen: seenWork(context, task) };
  return { ...result, problem: await unsuppliedProblem(context.sandbox, step, unsupplied, place) };
}

async function keepLogs({ evidence, request, disclosure }: WorkflowContext, folder: string, call: string) {
  const logs = posix.join(request.under ?? "", "tasks", call);
  const small = [COMMAND, STDOUT, STDERR].filter(
    (name) => name === COMMAND || fs.statSync(join(folder, name)).size <= request.budgets.log_bytes,
  );
  const kept = small.map((name) => `${logs}/${name}`);
  await evidence.adopt(kept, disclosure, folder);
  return logs;
}
