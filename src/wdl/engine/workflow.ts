import { setMaxListeners } from "node:events";
import { chmodSync, mkdtempSync, realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { problemsOf } from "../../core/errors.ts";
import { isWithin } from "../../core/paths.ts";
import { Failure, fail, failIfAny, type Problem } from "../../core/problems.ts";
import { compareText, formatCount, plural } from "../../core/text.ts";
import { tally, type WorkState } from "../../execution/tally.ts";
import { problem as sandboxProblem } from "../../isolation/codes.ts";
import { problem } from "../codes.ts";
import { type Finding, Loading } from "../source/loading.ts";
import { fromBridge, mapJson } from "../source/values.ts";
import { Collector } from "./collect.ts";
import type { Context, WorkflowContext, WorkflowRequest, WorkflowResult } from "./context.ts";
import { type Controller, CPU_SECONDS, TASKS } from "./controllers.ts";
import { evaluationProblem } from "./failures.ts";
import { type EndedTask, keepTask } from "./keep-task.ts";
import { statusOf, type TaskRecord, type TaskStatus } from "./records.ts";
import { MAX_RETRIES, type TaskRequest } from "./runtime.ts";
import { runTask } from "./task.ts";
import { seenFolder } from "./task-step.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Reply {
  errors: Finding[];
  outputs?: object;
  /** With the folder of the innermost task or workflow that it ended. */
  failure?: Finding & { folder: string | null };
}

/** One workflow from start to end. Its first problem stops every task, and is the one reported. */
export class Workflow {
  readonly #context: WorkflowContext;
  readonly #controller: Controller;
  readonly #loading: Loading;
  readonly #halt = new AbortController();
  readonly #records: TaskRecord[] = [];
  /** By the folder that miniwdl keeps for each. */
  readonly #calls = new Map<string, string>();
  /** By their numbers, until their outputs have been evaluated. */
  readonly #ended = new Map<number, EndedTask>();
  readonly #states = new Map<string, WorkState>();
  readonly #answers: Promise<unknown>[] = [];
  #started = 0;
  #problems: readonly Problem[] = [];
  #failedIn?: string;
  #reserved = 0;

  constructor(context: Context, controller: Controller, request: WorkflowRequest) {
    const tasks = mkdtempSync(join(context.evidence.work, TASKS, "run-"));
    chmodSync(tasks, 0o755);
    setMaxListeners(0, this.#halt.signal);
    const folders = { tasks, miniwdl: join(controller.folder, basename(tasks)) };
    const own = [request.inputFolder, ...Object.values(request.urls ?? {}), tasks, folders.miniwdl];
    const confined = (seen: string) => {
      const path = realpathSync.native(context.controllers.onHost(seen));
      if (own.some((it) => isWithin(it, path))) return path;
      return fail(problem("wdl_host_file", "miniwdl named a file outside the run."));
    };
    const report = (status: TaskStatus) => {
      this.#states.set(status.call, status.state);
      request.onTask?.(status);
    };
    this.#context = { ...context, request, folders, confined, report, signal: this.#halt.signal };
    this.#controller = controller;
    this.#loading = new Loading(request.source);
  }

  async result(): Promise<WorkflowResult> {
    const started = performance.now();
    const timer = setTimeout(
      () => this.#timeOut(),
      Math.min(LONGEST_TIMER_MS, 1000 * this.#context.request.budgets.wall_seconds),
    );
    const { host, request } = this.#context;
    const meter = request.label
      ? host.progress(request.label, undefined, () => tally(this.#states.values()))
      : undefined;
    const cancel = () => this.#stop(problemsOf(request.signal?.reason));
    if (request.signal?.aborted) cancel();
    request.signal?.addEventListener("abort", cancel);
    const collector = new Collector(this.#context);
    let produced: Pick<WorkflowResult, "outputs" | "artifacts"> = { outputs: {}, artifacts: [] };
    try {
      const outputs = await this.#evaluate(collector).finally(() => clearTimeout(timer));
      if (this.#problems.length === 0) produced = { outputs, artifacts: await collector.collect() };
    } catch (error) {
      this.#stop(problemsOf(error));
    }
    await Promise.all(this.#answers);
    request.signal?.removeEventListener("abort", cancel);
    meter?.done();
    const unevaluated = [...this.#ended.values()].find(({ record }) => record.call === this.#failedIn);
    if (unevaluated) unevaluated.record.problem = this.#problems[0]?.code;
    if (!this.#controller.channel.usable) await this.#controller.stop(undefined);
    for (const folder of Object.values(this.#context.folders)) this.#context.discard(folder);
    return {
      ...produced,
      problems: [...this.#problems],
      failedIn: this.#failedIn,
      tasks: this.#records.sort((a, b) => compareText(a.call, b.call)),
      seconds: Math.round(performance.now() - started) / 1000,
    };
  }

  async #evaluate({ keep }: Collector): Promise<Record<string, unknown>> {
    const { request, controllers, folders, sandbox } = this.#context;
    const seen = (text: string) => (text.startsWith(`${request.inputFolder}/`) ? controllers.seen(text) : text);
    const args = {
      ...this.#loading.request,
      task: request.task ?? null,
      call_outputs: request.callOutputs ?? [],
      // A map's keys can be files too.
      inputs: mapJson(request.inputs, (it) => (typeof it === "string" ? seen(it) : undefined), seen),
      files: mapJson(request.urls ?? {}, (it) => (typeof it === "string" ? controllers.seen(it) : undefined)),
      folder: controllers.seen(folders.miniwdl),
      threads: sandbox.width,
      cpu_seconds: CPU_SECONDS,
      task_limits: {
        cpu: Math.min(sandbox.capacity.cpus, request.budgets.cpus),
        mem_bytes: Math.min(sandbox.capacity.memory_bytes, request.budgets.memory_bytes),
        retries: MAX_RETRIES,
      },
    };
    const reserve = () => ({ number: ++this.#reserved, seen_as: seenFolder(this.#context, this.#reserved) });
    const task = (asked: TaskRequest) => this.#answer(this.#task(asked));
    const finished = (it: { number: number; used: string[] }) => this.#answer(this.#finished(it.number, it.used));
    const answers = { read: this.#loading.read, reserve, task, finished, keep };
    const { errors, failure, outputs } = await this.#controller.channel.request<Reply>("run.run", args, answers);
    failIfAny(this.#loading.problems(errors));
    if (failure?.folder && this.#problems.length === 0) this.#failedIn = this.#calls.get(resolve(failure.folder));
    if (failure) fail(evaluationProblem(failure, this.#loading.place(failure.at)));
    if (!outputs) fail(problem("miniwdl_crashed", "miniwdl gave neither outputs nor a reason."));
    return fromBridge(outputs) as Record<string, unknown>;
  }

  #answer<Answer>(work: Promise<Answer>): Promise<unknown> {
    const answer = work.catch((error) => this.#stop(problemsOf(error)));
    this.#answers.push(answer);
    return answer;
  }

  async #finished(number: number, used: readonly string[]): Promise<void> {
    const task = this.#ended.get(number);
    if (!task) return;
    this.#ended.delete(number);
    await keepTask(this.#context, task, used);
    this.#context.report(statusOf(task.record));
  }

  /** Answers with the task's folder as the controller sees it, or with nothing when the workflow must end. */
  async #task(task: TaskRequest): Promise<{ folder: string; exit_code: number | null; attempts: number } | undefined> {
    const { request, controllers, signal } = this.#context;
    if (signal.aborted) return undefined;
    if (this.#started++ >= request.budgets.tasks) {
      const message = `The workflow starts more than ${formatCount(request.budgets.tasks)} tasks.`;
      fail(problem("task_limit", message, { hint: "If it needs more, raise the budget `tasks`." }));
    }
    const outcome = await runTask(this.#context, task);
    if (outcome) {
      this.#records.push(outcome.record);
      this.#calls.set(resolve(task.folder), outcome.record.call);
      if (outcome.problem) this.#context.report(statusOf(outcome.record));
      else this.#ended.set(task.number, outcome);
    }
    if (outcome?.problem) fail({ ...outcome.problem, ...this.#loading.place(task.at) });
    if (!outcome) return undefined;
    const { exit_code, attempts } = outcome.record;
    return { folder: controllers.seen(outcome.folder), exit_code, attempts: attempts?.length ?? 1 };
  }

  #timeOut(): void {
    const message = `The workflow ran past its limit of ${plural(this.#context.request.budgets.wall_seconds, "second")}.`;
    this.#stop([sandboxProblem("timeout", message, { hint: "If it needs more, raise the budget `wall_seconds`." })]);
    // The controller itself may be what is taking the time.
    void this.#controller.stop(new Failure(this.#problems));
  }

  #stop(problems: readonly Problem[]): void {
    if (this.#problems.length === 0) this.#problems = problems;
    this.#halt.abort();
  }
}
