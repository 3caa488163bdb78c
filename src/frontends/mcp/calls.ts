import { setTimeout } from "node:timers/promises";
import { problem } from "../../authoring/codes.ts";
import { fail } from "../../core/problems.ts";

type Answer = Record<string, unknown>;

interface Call {
  done: Promise<Answer>;
  cancellation: AbortController;
}

/** Clients give up on a call after about a minute, and a run takes hours. So a long call goes on, and is asked after. */
export class Calls {
  readonly #calls = new Map<string, Call>();
  readonly #seconds: number;
  #started = 0;

  constructor(waitSeconds: number) {
    this.#seconds = waitSeconds;
  }

  /** Starts work, and waits for it. A client that withdraws this first call cancels the work. */
  async start(work: (signal: AbortSignal) => Promise<Answer>, request: AbortSignal): Promise<Answer> {
    const id = `job-${++this.#started}`;
    const cancellation = new AbortController();
    const cancel = () => cancellation.abort();
    // Aborting at the end also stops the threads that the work started.
    this.#calls.set(id, { cancellation, done: work(cancellation.signal).finally(cancel) });
    request.addEventListener("abort", cancel);
    return this.wait(id, false).finally(() => request.removeEventListener("abort", cancel));
  }

  /** The work's answer or, with no `ok` that could be taken for a pass, word that it is still going. */
  async wait(id: string, cancel: boolean): Promise<Answer> {
    const call =
      this.#calls.get(id) ?? fail(problem("job_not_found", "There is no such job, or its answer was given."));
    if (cancel) call.cancellation.abort();
    const answer = await Promise.race([call.done, setTimeout(this.#seconds * 1000, undefined, { ref: false })]);
    if (!answer) return { finished: false, job: id, next: "Call job_wait with this job." };
    this.#calls.delete(id);
    return answer;
  }

  /** Cancels all work, and waits until it has cleaned up. */
  async close(): Promise<void> {
    for (const { cancellation } of this.#calls.values()) cancellation.abort();
    await Promise.all([...this.#calls.values()].map(({ done }) => done));
  }
}
