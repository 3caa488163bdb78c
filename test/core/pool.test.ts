import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test } from "vitest";
import { GiB } from "../../src/core/limits.ts";
import { Pool } from "../../src/core/pool.ts";

const THREAD = `
  const { parentPort, threadId } = require("node:worker_threads");
  parentPort.on("message", ({ name, input }) => {
    parentPort.postMessage({ advanced: 1 });
    if (name === "throw") throw new Error("crashed");
    if (name === "exit") process.exit(3);
    while (name === "spin") Atomics.add(input, 0, 1);
    parentPort.postMessage(name === "refuse" ? { problems: [{ code: "refused" }] } : { output: threadId });
  });`;

function threads(size) {
  const cancellation = new AbortController();
  onTestFinished(() => cancellation.abort());
  const pool = new Pool(size, cancellation.signal, () => new Worker(THREAD, { eval: true }));
  const run = (name, options, input) => pool.run({ name, run: () => "inline" }, input, { bytes: GiB, ...options });
  return { cancellation, run };
}

test("uses no more threads than its size, and none for small work", async () => {
  const { run } = threads(2);
  expect(new Set(await Promise.all(Array.from({ length: 6 }, () => run("answer")))).size).toBe(2);
  expect(await run("answer", { bytes: 10 })).toBe("inline");
});

test("starts the largest waiting work first", async () => {
  const { run } = threads(1);
  const order = [];
  await Promise.all([1, 3, 2].map((size) => run("answer", { bytes: size * GiB, advance: () => order.push(size) })));
  expect(order).toEqual([3, 2, 1]);
});

test("passes on a task's problems, and keeps its thread", async () => {
  const { run } = threads(1);
  const thread = await run("answer");
  await expect(run("refuse")).rejects.toMatchObject({ problems: [{ code: "refused" }] });
  expect(await run("answer")).toBe(thread);
});

test("when cancelled, rejects running work only after its thread has stopped, and starts no more", async () => {
  const { run, cancellation } = threads(1);
  const counter = new Int32Array(new SharedArrayBuffer(4));
  const spinning = run("spin", { bytes: 2 * GiB, advance: () => cancellation.abort() }, counter);
  const ends = await Promise.allSettled([spinning, run("answer")]);
  expect(ends.map(({ reason }) => reason.name)).toEqual(["AbortError", "AbortError"]);
  const last = counter[0];
  await expect(run("answer")).rejects.toThrow();
  expect(counter[0]).toBe(last);
});

test.each([
  ["throw", "crashed"],
  ["exit", "status 3"],
])("fails all that waits when a thread ends by %s, and then works again", async (name, message) => {
  const { run } = threads(1);
  const ends = await Promise.allSettled([run(name, { bytes: 2 * GiB }), run("answer")]);
  expect(ends.map(({ reason }) => reason.message)).toEqual(Array(2).fill(expect.stringContaining(message)));
  expect(await run("answer")).toEqual(expect.any(Number));
});
