import type { Worker } from "node:worker_threads";
import { KiB, MiB } from "./limits.ts";
import { Failure, type Problem } from "./problems.ts";

/** Work that may run on another thread. List it in `frontends/worker/tasks.ts`; its input and output must clone. */
export interface Task<Input, Output> {
  name: string;
  run(input: Input, advance: (bytes: number) => void): Output | Promise<Output>;
  /** Buffers of the output that move between threads without a copy. */
  transfer?(output: Output): ArrayBuffer[];
}

export interface JobOptions {
  /** About how many bytes the job reads. The largest waiting job starts first. */
  bytes: number;
  /** Of all the jobs that are given at once. Together, small ones can be worth a thread. */
  batchBytes?: number;
  advance?: (bytes: number) => void;
}

export type WorkerRequest = { name: string; input: unknown };
export type WorkerReply = { advanced: number } | { output: unknown } | { problems: readonly Problem[] };

interface Job extends JobOptions, WorkerRequest {
  resolve(output: unknown): void;
  reject(error: unknown): void;
}

/** A thread takes longer to start than a job of this size takes to run. */
const INLINE_BYTES = 4 * MiB;
/** Passing a job to a thread that is running takes as long as hashing this much. */
const MESSAGE_BYTES = 128 * KiB;

/** Runs tasks on up to `size` threads, started on demand. Without `spawn`, every task runs on the calling thread. */
export class Pool {
  readonly size: number;
  readonly #signal: AbortSignal;
  readonly #spawn?: () => Worker;
  readonly #waiting: Job[] = [];
  readonly #workers = new Map<Worker, Job | undefined>();
  #sorted = true;

  constructor(size: number, signal: AbortSignal, spawn?: () => Worker) {
    this.size = size;
    this.#signal = signal;
    this.#spawn = spawn;
    signal.addEventListener("abort", () => this.#abandon(signal.reason), { once: true });
  }

  /** A pool like this one, for work that can be cancelled on its own. */
  under(signal: AbortSignal): Pool {
    return new Pool(this.size, signal, this.#spawn);
  }

  async run<Input, Output>(task: Task<Input, Output>, input: Input, options: JobOptions): Promise<Output> {
    const { bytes, batchBytes = 0 } = options;
    const inline = !this.#spawn || bytes < (batchBytes > 16 * INLINE_BYTES ? MESSAGE_BYTES : INLINE_BYTES);
    // Yielding first lets a batch start its threads, and a signal arrive, before this thread gets busy.
    if (inline) await new Promise(setImmediate);
    this.#signal.throwIfAborted();
    if (inline) return task.run(input, options.advance ?? (() => {}));
    return new Promise((resolve, reject) => {
      this.#waiting.push({ ...options, name: task.name, input, resolve, reject });
      this.#sorted = false;
      queueMicrotask(() => this.#dispatch());
    });
  }

  /** Starts a thread ahead of its first job. */
  warm(): void {
    const worker = this.#start();
    worker?.unref();
    if (worker) this.#workers.set(worker, undefined);
  }

  #dispatch(): void {
    if (!this.#sorted) this.#waiting.sort((a, b) => a.bytes - b.bytes);
    this.#sorted = true;
    while (this.#waiting.length > 0) {
      const worker = [...this.#workers].find(([, job]) => !job)?.[0] ?? this.#start();
      const job = worker && this.#waiting.pop();
      if (!worker || !job) return;
      this.#workers.set(worker, job);
      worker.ref();
      worker.postMessage({ name: job.name, input: job.input } satisfies WorkerRequest);
    }
  }

  #start(): Worker | undefined {
    if (!this.#spawn || this.#workers.size >= this.size) return undefined;
    const worker = this.#spawn();
    worker.on("message", (reply: WorkerReply) => this.#receive(worker, reply));
    worker.on("error", (error) => this.#abandon(error));
    return worker;
  }

  #receive(worker: Worker, reply: WorkerReply): void {
    const job = this.#workers.get(worker);
    if (!job) return;
    if ("advanced" in reply) {
      job.advance?.(reply.advanced);
      return;
    }
    if ("output" in reply) job.resolve(reply.output);
    else job.reject(new Failure(reply.problems));
    this.#workers.set(worker, undefined);
    worker.unref();
    this.#dispatch();
  }

  #abandon(reason: unknown): void {
    for (const job of this.#waiting.splice(0)) job.reject(reason);
    // A job is rejected only once its thread has stopped, so that no clean-up races a write.
    for (const [worker, job] of this.#workers) worker.terminate().then(() => job?.reject(reason));
    this.#workers.clear();
  }
}
