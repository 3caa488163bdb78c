let collect: (() => void) | undefined;

/**
 * V8 does not count shared buffers as memory in use, so it sees no reason to collect them, and a thread that is idle
 * collects nothing. A buffer is freed only once every thread that saw it has collected.
 */
export const collectGarbageTask = {
  name: "collect-garbage",
  run(): void {
    if (!collect) {
      process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
      collect = process.getBuiltinModule("node:vm").runInNewContext("gc");
    }
    collect?.();
  },
};
