import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { MiB } from "../../src/core/limits.ts";
import { Pool } from "../../src/core/pool.ts";

test("a pool frees the shared buffers that nothing holds, and no other", async () => {
  const pool = new Pool(1, new AbortController().signal);
  const task = { name: "share", sharesMemory: true, run: () => new SharedArrayBuffer(MiB) };
  const share = () => pool.run(task, undefined, { bytes: 8 * MiB });
  const [held, dropped] = [await share(), await share().then((buffer) => new WeakRef(buffer))];
  await setImmediate();
  await pool.reclaim();
  expect([held.byteLength, dropped.deref()]).toEqual([MiB, undefined]);
});
