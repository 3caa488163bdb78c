import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../../core/problems.ts";
import { problem } from "../codes.ts";
import { hasEnded, type Job, type SlurmClient } from "./client.ts";

/** The pause between two calls of `squeue` grows with the number of jobs, and while none starts or ends. */
const SHORTEST_PAUSE_MS = 200;
const PAUSE_FOR_EACH_JOB_MS = 10;
const LONGEST_PAUSE_MS = 15_000;
/** After this a cancelled step ends without word of its job, which closing the sandbox then sees to. */
const CANCEL_PATIENCE_MS = 5000;
/** Slurm can accept a job that breaks one of these limits, and then keeps it waiting for ever. */
const NEVER_STARTS =
  /^(Partition(Config|NodeLimit|TimeLimit)|BadConstraints|Invalid(Account|QOS)|DependencyNeverSatisfied|(QOS|Assoc)M(ax|in)\w*Per(Job|Node)\w*)$/;

interface Watch {
  signal: AbortSignal;
  onStart?(): void;
  end(job: Job | Failure): void;
  /** As it was last listed. */
  job: Job;
}

/** Follows all of a run's jobs with one call of `squeue` at a time. */
export class Queue {
  /** False once a job has been given up on while it may still be in the queue. */
  sawAllEnd = true;
  readonly #client: SlurmClient;
  readonly #patienceMs: number;
  readonly #watched = new Map<string, Watch>();
  readonly #closing = new AbortController();
  #following = false;
  #changedAt = 0;

  constructor(client: SlurmClient, controllerWaitSeconds: number) {
    this.#client = client;
    this.#patienceMs = controllerWaitSeconds * 1000;
  }

  /**
   * The job once it has ended, or can never start. One that Slurm has forgotten has the state `UNKNOWN`. `signal`
   * cancels it.
   */
  outcomeOf(id: string, signal: AbortSignal, onStart?: () => void): Promise<Job> {
    return new Promise((resolve, reject) => {
      let giveUp: NodeJS.Timeout | undefined;
      const cancel = () => {
        this.#changedAt = performance.now();
        giveUp = setTimeout(() => watch.end(watch.job), CANCEL_PATIENCE_MS);
      };
      const watch: Watch = {
        signal,
        onStart,
        job: { id, state: "PENDING", node: "", reason: "" },
        end: (outcome) => {
          clearTimeout(giveUp);
          signal.removeEventListener("abort", cancel);
          if (this.#watched.get(id) === watch) this.#watched.delete(id);
          if (outcome instanceof Failure || !hasEnded(outcome)) this.sawAllEnd = false;
          outcome instanceof Failure ? reject(outcome) : resolve(outcome);
        },
      };
      if (signal.aborted) cancel();
      else signal.addEventListener("abort", cancel);
      // A controller that crashed may forget its newest jobs, and give their IDs out again.
      const forgotten = this.#watched.get(id);
      forgotten?.end({ ...forgotten.job, state: "UNKNOWN" });
      this.#watched.set(id, watch);
      this.#changedAt = performance.now();
      if (!this.#following) void this.#follow();
    });
  }

  close(): void {
    this.#closing.abort();
  }

  async #follow(): Promise<void> {
    this.#following = true;
    const { signal } = this.#closing;
    let answeredAt = performance.now();
    while (this.#watched.size > 0) {
      await this.#pause();
      // A job that is submitted during the call may be missing from its answer.
      const watches = [...this.#watched.values()];
      const cancelled = watches.filter((watch) => watch.signal.aborted).map(({ job }) => job.id);
      if (cancelled.length > 0) await this.#client.cancel(cancelled, signal);
      const jobs = await this.#client.jobs(signal);
      if (jobs) {
        answeredAt = performance.now();
        this.#update(watches, new Map(jobs.map((job) => [job.id, job])));
      } else if (performance.now() - answeredAt > this.#patienceMs) {
        for (const watch of watches) watch.end(slurmLost());
      }
    }
    this.#following = false;
  }

  #update(watches: readonly Watch[], listed: ReadonlyMap<string, Job>): void {
    for (const watch of watches) {
      const job = listed.get(watch.job.id) ?? { ...watch.job, state: "UNKNOWN" };
      if (job.state !== watch.job.state) this.#changedAt = performance.now();
      if (job.state === "RUNNING" && watch.job.state !== "RUNNING") watch.onStart?.();
      watch.job = { ...job, node: job.node || watch.job.node };
      const isStuck = job.state === "PENDING" && NEVER_STARTS.test(job.reason);
      if (hasEnded(job) || isStuck) watch.end(watch.job);
    }
  }

  /** In short naps, so that a new or cancelled job need not wait out a long pause. */
  async #pause(): Promise<void> {
    const since = performance.now();
    const due = () => {
      const isCancelling = [...this.#watched.values()].some(({ signal }) => signal.aborted);
      const quiet = (performance.now() - this.#changedAt) / 10;
      return isCancelling ? 0 : Math.min(LONGEST_PAUSE_MS, Math.max(quiet, this.#watched.size * PAUSE_FOR_EACH_JOB_MS));
    };
    do await sleep(SHORTEST_PAUSE_MS);
    while (performance.now() - since < due());
  }
}

export function slurmLost(excerpt?: string): Failure {
  const hint =
    "When it is back, run `benchlock cleanup`. To wait longer, raise the setting `slurm.controller_wait_seconds`.";
  return new Failure([problem("slurm_lost", "Slurm's controller stopped answering.", { excerpt, hint })]);
}
