import { statfsSync } from "node:fs";
import { Duplex, type Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import type { Problem } from "../../core/problems.ts";
import { DISK_RESERVE } from "../../isolation/defaults.ts";
import type { Driver, Running, User } from "../../isolation/driver.ts";
import { held, letStart } from "../../isolation/held-start.ts";
import type { Layout } from "../../isolation/layout/layout.ts";
import { bytesUnder, reopen } from "../../isolation/live-tree.ts";
import { limitReached } from "../../isolation/processes.ts";
import type { Step, StepResult, WritableMount } from "../../isolation/spec.ts";
import { Capture } from "./capture.ts";
import { MemoryAreas } from "./memory-areas.ts";
import { exitProblem, stops } from "./outcome.ts";

const WATCH_MS = 100;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const NEVER_STOOD = "The sandbox ended before its program was started.";

export interface Options {
  /** Who must own the files that the tool finds in a tmpfs. */
  owner?: User;
  /** Looks at the sandbox before the tool starts, and throws to stop it. */
  onController?(pid: number): void;
}

/** Runs one step within its step's bounds. */
export async function supervise(
  host: Host,
  driver: Driver,
  step: Step,
  layout: Layout,
  options: Options,
): Promise<StepResult> {
  const started = performance.now();
  const supervision = new Supervision(host, driver, step, layout);
  const { exitCode, problem } = await supervision.run(options);
  return { exitCode, seconds: Math.round(performance.now() - started) / 1000, ...(problem && { problem }) };
}

class Supervision {
  readonly #driver: Driver;
  readonly #step: Step;
  readonly #layout: Layout;
  readonly #signals: AbortSignal[];
  readonly #reasons: ReturnType<typeof stops>;
  readonly #log: Capture;
  readonly #stdout?: Capture;
  readonly #memory: MemoryAreas;
  /** Ends the clock and the watch. */
  readonly #over = new AbortController();
  #running?: Running;
  /** The first reason to stop is the one reported. */
  #stopped?: Problem;

  constructor(host: Host, driver: Driver, step: Step, layout: Layout) {
    const { limits } = layout.launch;
    this.#driver = driver;
    this.#step = step;
    this.#layout = layout;
    this.#signals = [host.signal, ...(step.signal ? [step.signal] : [])];
    this.#reasons = stops(step.label, limits);
    this.#log = new Capture(step.logFile, limits.log_bytes, step.relay ? host.toolOutput : undefined);
    this.#stdout = step.stdoutFile === undefined ? undefined : new Capture(step.stdoutFile, limits.output_bytes);
    this.#memory = new MemoryAreas(layout);
  }

  async run(options: Options): Promise<Omit<StepResult, "seconds">> {
    const cancel = () => this.#stop(this.#reasons.cancelled);
    for (const signal of this.#signals) signal.addEventListener("abort", cancel);
    if (this.#signals.some(({ aborted }) => aborted)) cancel();
    try {
      const { exitCode, problem } = this.#stopped ? { exitCode: null } : await this.#attempt(options);
      const reason = this.#stopped ?? problem;
      const excerpt = reason?.excerpt ?? this.#log.tail();
      return { exitCode: this.#stopped ? null : exitCode, problem: reason && { ...reason, excerpt } };
    } finally {
      for (const signal of this.#signals) signal.removeEventListener("abort", cancel);
      this.#running?.stderr.destroy();
      if (!this.#step.channel) this.#running?.stdout.destroy();
      for (const open of [this.#log, this.#stdout, this.#memory]) open?.close();
    }
  }

  async #attempt(options: Options): Promise<Omit<StepResult, "seconds">> {
    try {
      return await this.#toTheEnd(options);
    } catch (error) {
      this.#stop(() => problemsOf(error)[0]);
      await this.#running?.exited.catch(() => {});
      return { exitCode: null };
    } finally {
      this.#over.abort();
    }
  }

  async #toTheEnd({ owner, onController }: Options): Promise<Omit<StepResult, "seconds">> {
    const { label, channel, statusMatters } = this.#step;
    const { launch, areas } = this.#layout;
    const reasons = this.#reasons;
    const waits = statusMatters || onController || areas.some(({ backing }) => backing === "memory");
    const running = await this.#driver.start(waits ? held(launch, channel !== undefined) : launch);
    this.#running = running;
    if (this.#stopped) running.kill();
    this.#after(launch.limits.wall_seconds * 1000, () => this.#stop(reasons.timeout));
    const drained = [this.#keep(running.stderr, this.#log, reasons.log)];
    running.stdin?.on("error", () => {});
    const prepare = (pid: number) => {
      onController?.(pid);
      this.#memory.hold(pid, owner);
    };
    const stood = !waits || (await letStart(running, prepare));
    if (!channel)
      drained.push(this.#keep(running.stdout, this.#stdout ?? this.#log, this.#stdout ? reasons.stdout : reasons.log));
    else if (running.stdin) channel(channelOf(running.stdout, running.stdin));
    const limited = this.#driver.enforces.includes("process_limit");
    this.#after(WATCH_MS, async () => this.#watch(limited ? await running.pid() : undefined));

    const exit = { ...(!stood && { notStarted: NEVER_STOOD }), ...(await running.exited) };
    this.#over.abort();
    await Promise.all(drained);
    if (this.#stdout && running.mayBeCut?.()) this.#stop(reasons.cut);
    if (exit.notStarted) this.#log.write(Buffer.from(`${exit.notStarted}\n`));
    for (const area of areas) reopen(this.#memory.pathOf(area));
    const overfull = this.#overfull();
    if (!overfull) await this.#memory.copyOut();
    return {
      exitCode: exit.code,
      problem: overfull ?? exitProblem(label, launch, exit, this.#log.tail(), limited),
    };
  }

  /** Stops the step when `check` gives a reason, or throws. */
  #stop(check: () => Problem | undefined): void {
    try {
      this.#stopped ??= check();
    } catch (error) {
      this.#stopped ??= problemsOf(error)[0];
    }
    if (this.#stopped) this.#running?.kill();
  }

  #after(ms: number, work: () => unknown): void {
    sleep(Math.min(ms, LONGEST_TIMER_MS), undefined, { signal: this.#over.signal })
      .then(work)
      .catch(() => {});
  }

  #keep(stream: Readable, capture: Capture, overflow: () => Problem): Promise<void> {
    stream.on("data", (chunk: Buffer) => {
      try {
        if (!capture.write(chunk)) this.#stop(overflow);
      } catch (error) {
        this.#stop(() => problemsOf(error)[0]);
      }
    });
    return finished(stream.resume()).catch(() => {});
  }

  #watch(pid: number | undefined): void {
    if (this.#over.signal.aborted) return;
    const before = performance.now();
    this.#stop(() => this.#overfull());
    this.#stop(() => (this.#layout.areas.some(isDiskFull) ? this.#reasons.disk() : undefined));
    const limit = pid && limitReached(pid);
    if (limit) this.#stop(this.#reasons[limit]);
    // Walking a large tree takes at most a twentieth of a core.
    this.#after(Math.max(WATCH_MS, 20 * (performance.now() - before)), () => this.#watch(pid));
  }

  #overfull(): Problem | undefined {
    const area = this.#layout.areas.find((it) => bytesUnder(this.#memory.pathOf(it)) > it.maxBytes);
    return area && this.#reasons.area(area);
  }
}

function isDiskFull({ source }: WritableMount): boolean {
  const { bavail, bsize } = statfsSync(source);
  return bavail * bsize < DISK_RESERVE;
}

/** A tool's end closes its input, which must not cost the reader what the tool wrote before. */
function channelOf(readable: Readable, stdin: Writable): Duplex {
  const writable = new Writable({
    write: (chunk, _, done) => stdin.write(chunk, () => done()),
    final: (done) => stdin.end(() => done()),
  });
  return Duplex.from({ readable, writable } as never).on("error", () => {});
}
