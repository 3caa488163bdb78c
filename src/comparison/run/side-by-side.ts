import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { tally, type WorkState } from "../../execution/tally.ts";
import type { Run } from "./run.ts";

/**
 * Starts the items in order, and leaves it to the executor how many run at once. The first failure stops the others,
 * and is thrown once they have ended. Results keep the items' order.
 */
export async function sideBySide<Item, Result>(
  run: Run,
  label: string,
  items: readonly Item[],
  work: (run: Run, item: Item) => Promise<Result>,
): Promise<Result[]> {
  const halt = new AbortController();
  const signal = AbortSignal.any([run.host.signal, halt.signal]);
  setMaxListeners(0, signal);
  const host = { ...run.host, signal };
  const states = items.map((): WorkState => "queued");
  const meter = host.progress(label, undefined, () => tally(states));
  // Work that only waits for room still holds a folder or, for a workflow, a controller.
  const limit = pLimit(run.sandbox?.width ?? 1);
  const failures: unknown[] = [];
  const results = items.map((item, index) =>
    limit(async () => {
      try {
        signal.throwIfAborted();
        const result = await work({ ...run, host, onStart: () => void states.splice(index, 1, "running") }, item);
        states[index] = "done";
        return [result];
      } catch (error) {
        states[index] = signal.aborted ? "stopped" : "failed";
        failures.push(error);
        halt.abort();
        return [];
      }
    }),
  );
  const done = await Promise.all(results).finally(meter.done);
  if (failures.length > 0) throw failures[0];
  return done.flat();
}
