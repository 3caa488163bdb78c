import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Scheduler } from "../../src/execution/scheduler.ts";

/** A machine of 4 CPUs and 100 bytes, and work on it that lasts until it is ended by name. */
function machine() {
  const scheduler = new Scheduler({ cpus: 4, memory_bytes: 100 });
  const running = new Map();
  return {
    add: (name, cpus, memory_bytes = 0, signal = new AbortController().signal) =>
      scheduler.run({ cpus, memory_bytes }, signal, () =>
        new Promise((resolve, reject) => running.set(name, { resolve, reject })).finally(() => running.delete(name)),
      ),
    work: (name) => running.get(name),
    running: () => turn().then(() => [...running.keys()].join(" ")),
  };
}

test.each([
  ["CPUs", [2, 0]],
  ["memory", [1, 50]],
])("starts as much as fits in its %s, and the next when one ends", async (_, needs) => {
  const { add, work, running } = machine();
  const [first] = ["a", "b", "c"].map((name) => add(name, ...needs));
  expect(await running()).toBe("a b");
  work("a").resolve("done");
  expect([await first, await running()]).toEqual(["done", "b c"]);
});

test("lets no small work overtake large, and runs alone what could never fit", async () => {
  const { add, work, running } = machine();
  add("a", 1);
  add("huge", 64);
  add("b", 1);
  expect(await running()).toBe("a");
  work("a").resolve();
  expect(await running()).toBe("huge");
  work("huge").resolve();
  expect(await running()).toBe("b");
});

test("frees the room of work that throws", async () => {
  const { add, work, running } = machine();
  const [failing] = [add("a", 4), add("b", 4)];
  await running();
  work("a").reject(new Error("broken"));
  await expect(failing).rejects.toThrow("broken");
  expect(await running()).toBe("b");
});

test("never starts work that was cancelled, and starts what waited behind it", async () => {
  const { add, running } = machine();
  const cancellation = new AbortController();
  const [, waiting] = [add("a", 2), add("cancelled", 4, 0, cancellation.signal), add("b", 2)];
  expect(await running()).toBe("a");
  cancellation.abort();
  expect([await waiting, await add("late", 0, 0, cancellation.signal), await running()]).toEqual([
    undefined,
    undefined,
    "a b",
  ]);
});
