import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../core/errors.ts";
import { livingPid, processIdentity } from "../core/process-identity.ts";
import { listFolder } from "../core/tree.ts";

/** A file of the kernel's, which is empty once its process is gone or when it is another user's. */
export function kernelText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** Kills a process or, by a negative ID, a group. It may be gone already. */
export function kill(id: number, signal: NodeJS.Signals = "SIGKILL"): void {
  try {
    process.kill(id, signal);
  } catch (error) {
    if (errorCode(error) !== "ESRCH" && errorCode(error) !== "EPERM") throw error;
  }
}

/** Waits until `done` holds. False when it still does not after three seconds. */
export async function settles(done: () => boolean | Promise<boolean>, patienceMs = 3000): Promise<boolean> {
  const deadline = performance.now() + patienceMs;
  for (let pause = 1; !(await done()); pause = Math.min(50, pause * 2)) {
    if (performance.now() > deadline) return false;
    await sleep(pause);
  }
  return true;
}

export function childrenOf(pid: number): number[] {
  const lists = listFolder(`/proc/${pid}/task`).map((thread) => kernelText(`/proc/${pid}/task/${thread}/children`));
  return lists.join(" ").match(/\d+/g)?.map(Number) ?? [];
}

/** Ends a PID namespace through its first process, which the kernel ends only after all the others. */
export async function endNamespace(first: string): Promise<void> {
  const pid = livingPid(first);
  if (pid) kill(pid);
  await settles(() => livingPid(first) === undefined, Number.POSITIVE_INFINITY);
}

/**
 * Kills every process whose home or temporary folder is, or lies under, a private folder. Children inherit those, so
 * this finds one that left its process group. Returns how many there were, and how many are left.
 */
export async function endProcessesUnder(folder: string): Promise<{ ended: number; left: number }> {
  const marks = [`\0HOME=${folder}/`, `\0TMPDIR=${folder}/`];
  const seen = new Set<string>();
  const living = () => [...seen].filter((identity) => livingPid(identity) !== undefined).length;
  await settles(() => {
    const marked = readdirSync("/proc").filter((name) => {
      const environment = /^\d+$/.test(name) ? `\0${kernelText(`/proc/${name}/environ`).replaceAll("\0", "/\0")}` : "";
      return marks.some((mark) => environment.includes(mark));
    });
    for (const pid of marked.map(Number)) {
      const identity = processIdentity(pid);
      if (identity) seen.add(identity);
      kill(pid);
    }
    return marked.length === 0 && living() === 0;
  });
  return { ended: seen.size, left: living() };
}

/** The limit that a process's control group has run into, by the kernel's own counters in cgroup v1 or v2. */
export function limitReached(pid: number): "memory" | "processes" | undefined {
  const groups = kernelText(`/proc/${pid}/cgroup`);
  const counters = (controller: string, inV1: string) => {
    const v1 = new RegExp(`^\\d+:${controller}:(/.*)$`, "m").exec(groups)?.[1];
    const v2 = /^0::(\/.+)$/m.exec(groups)?.[1];
    if (v1) return kernelText(`/sys/fs/cgroup/${controller}${v1}/${controller}.${inV1}`);
    return v2 ? kernelText(`/sys/fs/cgroup${v2}/${controller}.events`) : "";
  };
  if (/^oom_kill [1-9]/m.test(counters("memory", "oom_control"))) return "memory";
  return /^max [1-9]/m.test(counters("pids", "events")) ? "processes" : undefined;
}
