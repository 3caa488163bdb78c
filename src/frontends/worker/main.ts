import { type MessagePort, parentPort } from "node:worker_threads";
import { problemsOf } from "../../core/errors.ts";
import { MiB } from "../../core/limits.ts";
import type { WorkerReply, WorkerRequest } from "../../core/pool.ts";
import { TASKS } from "./tasks.ts";

const PROGRESS_STEP_BYTES = 32 * MiB;

export function main(): void {
  const port = parentPort as MessagePort;
  const reply = (message: WorkerReply, transfer?: ArrayBuffer[]) => port.postMessage(message, transfer);
  port.on("message", async ({ name, input }: WorkerRequest) => {
    let advanced = 0;
    const advance = (bytes: number) => {
      advanced += bytes;
      if (advanced < PROGRESS_STEP_BYTES) return;
      reply({ advanced });
      advanced = 0;
    };
    try {
      const task = await TASKS[name]?.();
      if (!task) throw new Error(`no task is named ${name}`);
      const output = await task.run(input as never, advance);
      reply({ advanced });
      reply({ output }, task.transfer?.(output));
    } catch (error) {
      reply({ problems: problemsOf(error) });
    }
  });
}
