import { statfsSync } from "node:fs";
import { Duplex, type Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { problemsOf } from "../core/errors.ts";
import type { Host } from "../core/host.ts";
import { MiB } from "../core/limits.ts";
import { Failure, type Problem } from "../core/problems.ts";
import { Capture } from "./capture.ts";
import type { Driver, Exit, Running, User } from "./driver.ts";
import type { Area, Layout } from "./layout.ts";
import { bytesUnder, reopen } from "./live-tree.ts";
import { gated, MemoryAreas } from "./memory-areas.ts";
import { exitProblem, stops } from "./outcome.ts";
import { refusedProcesses } from "./processes.ts";
import type { Step, StepResult } from "./spec.ts";

const WATCH_MS = 100;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** A step is stopped while there is still room to write down why. */
export const DISK_RESERVE = 64 * MiB;

/** Runs one job within its step's bounds. The first reason to stop it is the one reported. */
export async function supervise(
  host: Host,
  driver: Driver,
  step: Step,
  layout: Layout,
  owner?: User,
): Promise<StepResult> {
  const { job, areas } = layout;
  const reasons = stops(step.label, job.limits);
  const limited = driver.enforces.includes("process_limit");
  const inMemory = areas.filter(({ backing }) => backing === "memory");
  const cancellation = AbortSignal.any([host.signal, ...(step.signal ? [step.signal] : [])]);
  const log = new Capture(step.logFile, job.limits.log_bytes, step.relay ? host.toolOutput : undefined);
  const stdout = step.stdoutFile === undefined ? undefined : new Capture(step.stdoutFile, job.limits.output_bytes);
  const memory = new MemoryAreas(job);
  const timers: NodeJS.Timeout[] = [];
  const started = performance.now();
  let running: Running | undefined;
  let stopped: Problem | undefined;
  let exit: Exit | undefined;

  const stop = (reason: Problem | undefined) => {
    stopped ??= reason;
    if (reason) running?.kill();
  };
  const guarded = (work: () => Problem | undefined) => {
    try {
      stop(work());
    } catch (error) {
      stop(problemsOf(error)[0]);
    }
  };
  const keep = (stream: Readable, capture: Capture, overflow: () => Problem) => {
    stream.on("data", (chunk: Buffer) => guarded(() => (capture.write(chunk) ? undefined : overflow()))).resume();
    return finished(stream).catch(() => {});
  };
  const overfull = (): Area | undefined => areas.find((area) => bytesUnder(memory.pathOf(area)) > area.maxBytes);
  const watch = (pid: number | undefined) => {
    const before = performance.now();
    guarded(() => {
      const area = overfull();
      if (area) return reasons.area(area);
      if (areas.some(isDiskFull)) return reasons.disk();
      return pid && refusedProcesses(pid) ? reasons.processes() : undefined;
    });
    // Walking a large tree takes at most a twentieth of a core.
    timers[1] = setTimeout(watch, Math.max(WATCH_MS, 20 * (performance.now() - before)), pid);
  };
  const cancel = () => stop(reasons.cancelled());

  try {
    if (cancellation.aborted) return { exitCode: null, seconds: 0, problem: reasons.cancelled() };
    cancellation.addEventListener("abort", cancel);
    running = await driver.launch(inMemory.length > 0 ? gated(job) : job);
    running.exited.catch(() => {});
    stop(stopped);
    timers[0] = setTimeout(() => stop(reasons.timeout()), Math.min(LONGEST_TIMER_MS, job.limits.wall_seconds * 1000));
    const drained = [keep(running.stderr, log, reasons.log)];
    if (inMemory.length > 0) await memory.hold(running, inMemory, owner);
    if (step.channel)
      step.channel(Duplex.from({ readable: running.stdout, writable: running.stdin } as never).on("error", () => {}));
    else drained.push(keep(running.stdout, stdout ?? log, stdout ? reasons.stdout : reasons.log));
    timers[1] = setTimeout(async () => {
      const pid = limited ? await running?.pid().catch(() => undefined) : undefined;
      if (timers.length > 0) watch(pid);
    }, WATCH_MS);

    exit = await running.exited;
    for (const timer of timers.splice(0)) clearTimeout(timer);
    await Promise.all(drained);
    if (exit.notStarted) log.write(Buffer.from(`${exit.notStarted}\n`));
    const wasStopped = stopped !== undefined;
    for (const area of areas) reopen(memory.pathOf(area));
    const area = overfull();
    if (!area) memory.copyOut();
    const problem =
      stopped ?? (area ? reasons.area(area) : exitProblem(step.label, job.limits, exit, log.tail(), limited));
    return resultOf(wasStopped ? null : exit.code, problem);
  } catch (error) {
    running?.kill();
    await running?.exited.catch(() => {});
    if (!(error instanceof Failure)) throw error;
    return resultOf(null, error.problems[0]);
  } finally {
    for (const timer of timers.splice(0)) clearTimeout(timer);
    cancellation.removeEventListener("abort", cancel);
    running?.stderr.destroy();
    if (!step.channel) running?.stdout.destroy();
    for (const held of [log, stdout, memory]) held?.close();
  }

  function resultOf(exitCode: number | null, problem: Problem | undefined): StepResult {
    const seconds = Math.round(performance.now() - started) / 1000;
    return { exitCode, seconds, ...(problem && { problem: { ...problem, excerpt: log.tail() ?? problem.excerpt } }) };
  }
}

function isDiskFull({ source }: Area): boolean {
  const { bavail, bsize } = statfsSync(source);
  return bavail * bsize < DISK_RESERVE;
}
