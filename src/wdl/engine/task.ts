import * as fs from "node:fs";
import { basename, dirname, join, posix, relative } from "node:path";
import { isConfinedPath } from "../../core/paths.ts";
import type { Problem } from "../../core/problems.ts";
import { own } from "../../core/text.ts";
import { removeTree } from "../../core/tree.ts";
import { DEFAULT_LIMITS } from "../../isolation/defaults.ts";
import type { Step, StepResult } from "../../isolation/spec.ts";
import type { WorkflowContext } from "./context.ts";
import type { TaskRecord } from "./records.ts";
import { type Allocation, allocate, type TaskRequest } from "./runtime.ts";
import { judgeTask } from "./task-verdict.ts";
import { unsuppliedProblem } from "./unsupplied.ts";
import { copyInputs, type PlacedInput, settleWorkFolder } from "./work-folder.ts";

/** A task's folder under its stage, and the names in it, which miniwdl fixes. */
const TASK = "task";
const [WORK, COMMAND, STDOUT, STDERR] = ["work", "command", "stdout.txt", "stderr.txt"];
const CALL = /(^|\/)call-/g;

/** Its `folder` is the one on the host. */
type PlacedTask = TaskRequest & { allocation: Allocation; call: string };

export interface TaskOutcome {
  record: TaskRecord;
  /** On the host. */
  folder: string;
  problem?: Problem;
}

/** Where a task will see its own folder. miniwdl needs it to write the command. */
export function seenFolder(context: WorkflowContext, number: number): string {
  return join(context.sandbox.base(stageOf(context, number)), TASK);
}

/** Runs one command in the sandbox, again if it fails and may. Resolves to nothing when the workflow ended before its turn. */
export async function runTask(context: WorkflowContext, task: TaskRequest): Promise<TaskOutcome | undefined> {
  const allocation = allocate(task, context.request.images, context.request.budgets, context.sandbox.capacity);
  const folder = join(stageOf(context, task.number), TASK);
  const call = relative(context.folders.miniwdl, context.confined(task.folder)).replace(CALL, "$1") || task.name;
  const reserved = {
    // A task small enough to work in memory spends half of its time waiting for its container.
    cpus: (task.cpus ? allocation.cpus : 1) / (context.backing === "memory" ? 2 : 1),
    memory_bytes: task.memory_bytes ? allocation.memory_bytes : 0,
  };
  const retried: string[] = [];
  async function attempt(): Promise<StepResult> {
    fs.mkdirSync(join(folder, WORK), { recursive: true });
    for (const name of [STDOUT, STDERR]) fs.writeFileSync(join(folder, name), "");
    fs.writeFileSync(join(folder, COMMAND), task.command);
    if (allocation.problem) return { exitCode: null, seconds: 0, problem: allocation.problem };
    const ended = await execute(context, { ...task, allocation, call, folder });
    if (ended.problem?.code !== "step_failed" || retried.length === allocation.retries || context.signal.aborted)
      return ended;
    retried.push(await keepLogs(context, folder, `${call}/attempt-${retried.length + 1}`));
    removeTree(folder);
    return attempt();
  }
  const result = await (allocation.problem ? attempt() : context.sandbox.inTurn(reserved, context.signal, attempt));
  if (!result) return undefined;
  const { cpus, memory_bytes, clamped, ignored } = allocation;
  const record = {
    call,
    task: task.name,
    image: task.image,
    resolved_image: allocation.image ?? null,
    exit_code: result.exitCode,
    seconds: result.seconds,
    node: result.node,
    restarts: result.restarts,
    problem: result.problem?.code,
    ...{ cpus, memory_bytes, clamped, ignored },
    logs: await keepLogs(context, folder, call),
    retried: retried.length > 0 ? retried : undefined,
  };
  return { record, folder, problem: result.problem };
}

async function execute(context: WorkflowContext, task: PlacedTask): Promise<StepResult> {
  const { folder } = task;
  const work = join(folder, WORK);
  const seenWork = join(seenFolder(context, task.number), WORK);
  const inputs = inputsOf(context, task, seenWork);
  const mounted = context.request.copyInputs ? [] : inputs;
  if (context.request.copyInputs) copyInputs(work, inputs);
  const step = stepOf(context, task, mounted);
  // As under miniwdl, a task that only evaluates expressions starts nothing.
  const idle = task.command.trim() === "";
  const result = idle ? { exitCode: 0, seconds: 0 } : await context.sandbox.run(step);
  const problem = judgeTask(task, step, result);
  if (problem) return { ...result, problem };
  settleWorkFolder(work, seenWork, mounted, join(folder, COMMAND));
  for (const path of [dirname(folder), folder]) fs.chmodSync(path, 0o755);
  for (const name of [COMMAND, STDOUT, STDERR]) fs.chmodSync(join(folder, name), 0o644);
  const unsupplied = idle ? [] : task.unsupplied;
  const place = { onHost: work, seen: seenWork };
  return { ...result, problem: await unsuppliedProblem(context.sandbox, step, unsupplied, place) };
}

function inputsOf(context: WorkflowContext, task: TaskRequest, seenWork: string): PlacedInput[] {
  const inputs = task.inputs.map(({ source, target }) => ({
    source: context.confined(source),
    path: relative(seenWork, target),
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

function stepOf(context: WorkflowContext, task: PlacedTask, mounted: readonly PlacedInput[]): Step {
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
    readOnly: [part(COMMAND), ...mounted.map(({ source, path }) => ({ source, target: join(TASK, WORK, path) }))],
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
    signal: context.signal,
  };
}

async function keepLogs({ evidence, request, disclosure }: WorkflowContext, folder: string, call: string) {
  const logs = posix.join(request.under ?? "", "tasks", call);
  const small = [COMMAND, STDOUT, STDERR].filter(
    (name) => name === COMMAND || fs.statSync(join(folder, name)).size <= request.budgets.log_bytes,
  );
  for (const name of small) fs.copyFileSync(join(folder, name), evidence.place(`${logs}/${name}`));
  const kept = small.map((name) => `${logs}/${name}`);
  await evidence.adopt(kept, disclosure);
  return logs;
}

function stageOf(context: WorkflowContext, number: number): string {
  return join(context.folders.tasks, String(number));
}
