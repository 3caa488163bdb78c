import type { Worker } from "node:worker_threads";
import { collectGarbageTask } from "./garbage.ts";
import { KiB, MiB } from "./limits.ts";
import { Failure, type Problem } from "./problems.ts";

/** Work that may run on another thread. List it in `frontends/worker/tasks.ts`; its input and output must clone. */
export interface Task<Input, Output> {
  name: string;
  run(input: Input, advance: (bytes: number) => void): Output | Promise<Output>;
  /** Buffers of the output that move between threads without a copy. */
  transfer?(output: Output): ArrayBuffer[];
  /** Its output holds buffers that threads share. Only `reclaim` is sure to free them. */
  sharesMemory?: true;
}

export interface TaskOptions {
  /** About how many bytes the call reads. The largest waiting call starts first. */
  bytes: number;
  /** Of all the calls that are given at once. Together, small ones can be worth a thread. */
  batchBytes?: number;
  advance?: (bytes: number) => void;
}

export type WorkerRequest = { name: string; input: unknown };
export type WorkerReply = { advanced: number } | { output: unknown } | { problems: readonly Problem[] };

interface Call extends TaskOptions, WorkerRequest {
  resolve(output: unknown): void;
  reject(error: unknown): void;
}

/** A thread takes longer to start than a call of this size takes to run. */
const INLINE_BYTES = 4 * MiB;
/** Passing a call to a thread that is running takes as long as hashing this much. */
const MESSAGE_BYTES = 128 * KiB;

/** Runs tasks on up to `size` threads, started on demand. Without `spawn`, every task runs on the calling thread. */
export class Pool {
  readonly size: number;
  readonly #signal: AbortSignal;
  readonly #spawn?: () => Worker;
  readonly #waiting: Call[] = [];
  readonly #workers = new Map<Worker, Call | undefined>();
  #sorted = true;
  #sharedBytes = 0;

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

  async run<Input, Output>(task: Task<Input, Output>, input: Input, options: TaskOptions): Promise<Output> {
    const { bytes, batchBytes = 0 } = options;
    if (task.sharesMemory) this.#sharedBytes += bytes;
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

  /** Starts a thread ahead of its first call. */
  warm(): void {
    const worker = this.#start();
    worker?.unref();
    if (worker) this.#workers.set(worker, undefined);
  }

  /** Frees the shared buffers that are no longer in use, in this thread and in those that are idle. */
  async reclaim(): Promise<void> {
    if (this.#sharedBytes < INLINE_BYTES) return;
    this.#sharedBytes = 0;
    const request = { name: collectGarbageTask.name, input: undefined, bytes: 0 };
    const idle = [...this.#workers].flatMap(([worker, call]) => (call ? [] : [worker]));
    await Promise.all([
      ...idle.map((worker) => new Promise((resolve, reject) => this.#send(worker, { ...request, resolve, reject }))),
      this.run(collectGarbageTask, undefined, request),
    ]);
  }

  #dispatch(): void {
    if (!this.#sorted) this.#waiting.sort((a, b) => a.bytes - b.bytes);
    this.#sorted = true;
    while (this.#waiting.length > 0) {
      const worker = [...this.#workers].find(([, call]) => !call)?.[0] ?? this.#start();
      const call = worker && this.#waiting.pop();
      if (!worker || !call) return;
      this.#send(worker, call);
    }
  }

  #send(worker: Worker, call: Call): void {
    this.#workers.set(worker, call);
    worker.ref();
    worker.postMessage({ name: call.name, input: call.input } satisfies WorkerRequest);
  }

  #start(): Worker | undefined {
    if (!this.#spawn || this.#workers.size >= this.size) return undefined;
    const worker = this.#spawn();
    worker.on("message", (reply: WorkerReply) => this.#receive(worker, reply));
    worker.on("error", (error) => this.#abandon(error));
    // A thread that calls `process.exit` ends with no error, and its call would wait for ever.
    worker.on(
      "exit",
      (code) => this.#workers.has(worker) && this.#abandon(new Error(`a thread ended with status ${code}`)),
    );
    return worker;
  }

  #receive(worker: Worker, reply: WorkerReply): void {
    const call = this.#workers.get(worker);
    if (!call) return;
    if ("advanced" in reply) {
      call.advance?.(reply.advanced);
      return;
    }
    if ("output" in reply) call.resolve(reply.output);
    else call.reject(new Failure(reply.problems));
    this.#workers.set(worker, undefined);
    worker.unref();
    this.#dispatch();
  }

  #abandon(reason: unknown): void {
    for (const call of this.#waiting.splice(0)) call.reject(reason);
    // A call is rejected only once its thread has stopped, so that no clean-up races a write.
    for (const [worker, call] of this.#workers) worker.terminate().then(() => call?.reject(reason));
    this.#workers.clear();
  }
}
