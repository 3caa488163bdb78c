import { setMaxListeners } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import type { Problem } from "../../core/problems.ts";
import { removeTree } from "../../core/tree.ts";
import { settles } from "../../isolation/processes.ts";
import type { Step, StepResult } from "../../isolation/spec.ts";
import type { LocalSandbox } from "../local.ts";
import { Scheduler } from "../scheduler.ts";
import { tailOf } from "../supervisor/capture.ts";
import { stops } from "../supervisor/outcome.ts";
import { hasEnded, type Job, jobsLeft, type SlurmClient } from "./client.ts";
import { awaitView, inputsOf, notShared, outputsOf } from "./file-views.ts";
import { isInterruption, jobProblem } from "./job-end.ts";
import { JobFolder, type Order } from "./job-folder.ts";
import { jobScript, sbatchOptions } from "./job-request.ts";
import { Queue } from "./queue.ts";
import { noteStart } from "./restart.ts";
import type { SlurmSettings } from "./settings.ts";
import { submit } from "./submit.ts";

/** Where a node finds the sandbox's programs and their stores. They are no part of the job's environment, or a tool's. */
const DRIVER_VARIABLES = /^(PATH|HOME|DOCKER_HOST|CONTAINERS_\w+|XDG_(CONFIG|DATA)_HOME)$/;
const ONE_JOB = { cpus: 1, memory_bytes: 0 };

interface Cluster {
  client: SlurmClient;
  settings: SlurmSettings;
  longestMinutes: number;
}

/** The steps of one run, from submission to result. */
export class Jobs {
  readonly #host: Host;
  readonly #local: LocalSandbox;
  readonly #cluster: Cluster;
  readonly #order: Omit<Order, "step" | "inputs">;
  readonly #queue: Queue;
  readonly #room: Scheduler;
  readonly #oneSbatch = pLimit(1);
  readonly #closing = new AbortController();
  readonly #steps = new Set<Promise<unknown>>();
  /** The jobs that have not been seen to end. */
  readonly #open = new Set<string>();
  readonly #dismissWatcher: () => void;

  constructor(host: Host, local: LocalSandbox, cluster: Cluster) {
    const { client, settings } = cluster;
    const env = Object.fromEntries(Object.entries(host.env).filter(([name]) => DRIVER_VARIABLES.test(name)));
    this.#host = host;
    this.#local = local;
    this.#cluster = cluster;
    this.#order = {
      request: local.request,
      host: { owner: host.owner, token: host.token, env },
      proofs: fs.mkdtempSync(join(local.folder, "nodes-")),
      fileWaitSeconds: settings.file_wait_seconds,
    };
    this.#queue = new Queue(client, settings.controller_wait_seconds);
    this.#room = new Scheduler({ ...ONE_JOB, cpus: settings.max_queued });
    this.#dismissWatcher = client.cancelOnDeath();
    setMaxListeners(0, this.#closing.signal);
  }

  run(step: Step): Promise<StepResult> {
    const result = this.#local.proof().then(() => this.#runInTurn(step));
    const settled: Promise<unknown> = result.catch(() => {}).then(() => this.#steps.delete(settled));
    this.#steps.add(settled);
    return result;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#steps);
    this.#queue.close();
    const cancelled = await this.#cluster.client.cancelAll().finally(this.#dismissWatcher);
    if (cancelled === undefined && this.#open.size > 0) throw jobsLeft();
  }

  async #runInTurn(step: Step): Promise<StepResult> {
    const signal = AbortSignal.any([this.#host.signal, this.#closing.signal, ...(step.signal ? [step.signal] : [])]);
    const backToStart = noteStart(step);
    const result = await this.#room
      .run(ONE_JOB, signal, () => this.#runWithRestarts(step, backToStart, signal))
      .catch((error) => stopped(problemsOf(error)[0]));
    if (step.relay) for await (const text of fs.createReadStream(step.logFile, "utf8")) this.#host.toolOutput(text);
    if (result && !signal.aborted) return result;
    return { ...result, ...stopped(stops(step.label, step.limits).cancelled()) };
  }

  async #runWithRestarts(
    step: Step,
    backToStart: (aside: string) => boolean,
    signal: AbortSignal,
  ): Promise<StepResult> {
    const restarts: NonNullable<StepResult["restarts"]> = [];
    for (;;) {
      const { id, folder } = await this.#submit(step, signal);
      this.#open.add(id);
      const job = await this.#queue.outcomeOf(id, signal, step.onStart).finally(() => folder.withdraw());
      if (hasEnded(job)) this.#open.delete(id);
      const result = await this.#resultOf(step, job, folder, signal);
      const { problem, node } = result;
      const mayRestart = problem && isInterruption(problem) && restarts.length < this.#cluster.settings.restarts;
      if (!mayRestart || !backToStart(folder.path)) return { ...result, ...(restarts.length > 0 && { restarts }) };
      restarts.push({ node, problem: problem.code });
    }
  }

  #submit(step: Step, signal: AbortSignal) {
    const { client, settings, longestMinutes } = this.#cluster;
    // A job's memory is what its step asked for, with no room for files.
    const writable = step.writable.map((mount) => ({ ...mount, backing: "disk" as const }));
    const order = {
      ...this.#order,
      step: { ...step, writable, signal: undefined, relay: false },
      inputs: inputsOf(step),
    };
    const prepare = () => {
      const folder = new JobFolder(fs.mkdtempSync(join(this.#local.folder, "job-")));
      folder.writeOrder(order);
      return { folder, script: jobScript(this.#host.entry, folder, settings.file_wait_seconds) };
    };
    const options = sbatchOptions(step, settings, longestMinutes);
    const controllerWaitSeconds = settings.controller_wait_seconds;
    return this.#oneSbatch(() =>
      submit(client, { label: step.label, options, prepare, controllerWaitSeconds, signal }),
    );
  }

  /** A report counts only if Slurm let the job complete: a tool may answer Slurm's SIGTERM with status 0. */
  async #resultOf(step: Step, job: Job, folder: JobFolder, signal: AbortSignal): Promise<StepResult> {
    const { fileWaitSeconds } = this.#order;
    const mayHaveReported = job.state === "COMPLETED" || job.state === "UNKNOWN";
    if (mayHaveReported) await settles(() => signal.aborted || folder.report() !== undefined, fileWaitSeconds * 1000);
    const report = mayHaveReported ? folder.report() : undefined;
    if (!report) {
      const problem = job.state === "COMPLETED" ? notShared(step.label, folder.path) : jobProblem(step, job);
      const excerpt = problem.excerpt ?? tailOfFile(folder.logFile) ?? tailOfFile(step.logFile);
      return { ...stopped({ ...problem, excerpt }), node: job.node || undefined };
    }
    const { result, isolation, outputs } = report;
    if (isolation) this.#local.addNode(result.node as string, isolation);
    const unseen = await awaitView(step, outputs, () => outputsOf(step), fileWaitSeconds, signal);
    removeTree(folder.path);
    return unseen ? { ...result, exitCode: null, problem: unseen } : result;
  }
}

const stopped = (problem: Problem | undefined): StepResult => ({ exitCode: null, seconds: 0, problem });

function tailOfFile(path: string): string | undefined {
  return fs.existsSync(path) ? tailOf(fs.readFileSync(path)) : undefined;
}
