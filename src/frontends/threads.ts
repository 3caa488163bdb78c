import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { Worker } from "node:worker_threads";
import { MiB } from "../core/limits.ts";

const LIMITS = "/proc/self/limits";
/** Node 24 reserves 1.4 GiB of addresses at its start, and the allocator 64 MiB for each of Node's own threads. */
const PROCESS_ADDRESS_BYTES = 2560 * MiB;
/** An idle worker reserves 110 MiB. The rest is for its data. */
const THREAD_ADDRESS_BYTES = 768 * MiB;
/** Left alone, each worker reserves 512 MiB for compiled code, of which it uses a few. */
const CODE_RANGE_MIB = 32;

/** A thread for each core, or as many as fit under `ulimit -v`: V8 ends the process when one finds no addresses. */
export function threadCount(): number {
  const limits = existsSync(LIMITS) ? readFileSync(LIMITS, "utf8") : "";
  const addresses = Number(/^Max address space +(\d+)/m.exec(limits)?.[1] ?? Infinity);
  const fitting = Math.floor((addresses - PROCESS_ADDRESS_BYTES) / THREAD_ADDRESS_BYTES);
  return Math.max(1, Math.min(availableParallelism(), fitting));
}

export function startWorker(entry: string): Worker {
  // Loaded here, since most commands never start a thread.
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const resourceLimits = { codeRangeSizeMb: CODE_RANGE_MIB };
  return new Worker(`require(${JSON.stringify(entry)}).worker()`, { eval: true, execArgv: [], resourceLimits });
}
