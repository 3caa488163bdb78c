import { chmodSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isConfinedPath } from "../../core/paths.ts";
import { own } from "../../core/text.ts";
import { DEFAULT_LIMITS } from "../../isolation/defaults.ts";
import type { Mount, Step } from "../../isolation/spec.ts";
import type { WorkflowContext } from "./context.ts";
import { type Allocation, allocate, type TaskRequest } from "./runtime.ts";
import { COMMAND, type PlacedInput, STDERR, STDOUT, settleWorkFolder, WORK } from "./work-folder.ts";

/** A task's folder under its stage. */
const TASK = "task";
const CALL = /(^|\/)call-/g;

/** Its `folder` is the one on the host. */
export type PlacedTask = TaskRequest & {
  allocation: Allocation;
  call: string;
  placed: PlacedInput[];
  mounted: PlacedInput[];
};

/** Where a task will see its own folder. miniwdl needs it to write the command. */
export function seenFolder(context: WorkflowContext, number: number): string {
  return join(context.sandbox.base(stageOf(context, number)), TASK);
}

export function placeTask(context: WorkflowContext, asked: TaskRequest): PlacedTask {
  const { request, sandbox } = context;
  const allocation = allocate(asked, request.images, request.budgets, sandbox.capacity);
  const folder = join(stageOf(context, asked.number), TASK);
  const call = relative(context.folders.miniwdl, context.confined(asked.folder)).replace(CALL, "$1") || asked.name;
  const placed = inputsOf(context, asked);
  return { ...asked, allocation, call, folder, placed, mounted: request.copyInputs ? [] : placed };
}

export function settle(context: WorkflowContext, task: PlacedTask): void {
  const { folder } = task;
  settleWorkFolder(join(folder, WORK), seenWork(context, task), task.mounted, join(folder, COMMAND));
  for (const path of [dirname(folder), folder]) chmodSync(path, 0o755);
  for (const name of [COMMAND, STDOUT, STDERR]) chmodSync(join(folder, name), 0o644);
}

function inputsOf(context: WorkflowContext, task: TaskRequest): PlacedInput[] {
  const inputs = task.inputs.map(({ source, target }) => ({
    source: context.confined(source),
    path: relative(seenWork(context, task), target),
  }));
  if (!inputs.every(({ path }) => isConfinedPath(path.replace(/[\p{Cc}\\]/gu, "_"))))
    throw new Error("miniwdl placed an input outside its task's folder.");
  const beside = inputs.flatMap((input) =>
    (own(context.request.neighbours, input.source) ?? []).map((source) => ({
      source,
      path: join(dirname(input.path), basename(source)),
    })),
  );
  return [...new Map([...beside, ...inputs].map((input) => [input.path, input])).values()];
}

export function stepOf(context: WorkflowContext, task: PlacedTask): Step {
  const { budgets } = context.request;
  const { allocation, call, folder } = task;
  const part = (name: string) => ({ source: join(folder, name), target: join(TASK, name) });
  const inMemory = context.backing === "memory";
  return {
    label: call === task.name ? `The task ${call}` : `The call ${call} of the task ${task.name}`,
    image: allocation.image,
    argv: ["/bin/bash", join(seenFolder(context, task.number), COMMAND)],
    env: { ...context.request.env, ...task.env },
    cwd: part(WORK).target,
    stage: dirname(folder),
    readOnly: [part(COMMAND), ...inputMounts(task.mounted)],
    writable: [{ ...part(WORK), maxBytes: budgets.output_bytes, backing: context.backing }],
    hidden: context.hidden ?? [],
    limits: {
      wall_seconds: budgets.task_seconds,
      log_bytes: budgets.log_bytes,
      // Standard output that no WDL output reads is a log.
      output_bytes: task.reads_stdout ? budgets.output_bytes : budgets.log_bytes,
      scratch_bytes: inMemory ? 2 * budgets.output_bytes : DEFAULT_LIMITS.scratch_bytes,
      cpus: allocation.cpus,
      // Files in a tmpfs count as memory, and a task's request makes no room for them.
      memory_bytes: allocation.memory_bytes + (inMemory ? budgets.output_bytes : 0),
      processes: budgets.processes,
    },
    needs: {
      ...(task.cpus && { cpus: allocation.cpus }),
      ...(task.memory_bytes && { memory_bytes: allocation.memory_bytes }),
    },
    logFile: part(STDERR).source,
    stdoutFile: part(STDOUT).source,
    statusMatters: true,
    signal: context.signal,
  };
}

export function inputMounts(inputs: readonly PlacedInput[]): Mount[] {
  return inputs.map(({ source, path }) => ({ source, target: join(TASK, WORK, path) }));
}

export function seenWork(context: WorkflowContext, { number }: TaskRequest): string {
  return join(seenFolder(context, number), WORK);
}

function stageOf(context: WorkflowContext, number: number): string {
  return join(context.folders.tasks, String(number));
}
