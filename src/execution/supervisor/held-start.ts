import { once } from "node:events";
import type { Job, Running } from "../../isolation/driver.ts";

/**
 * Makes a job say that its sandbox stands, and then wait for a line before its tool starts. The shell reads only this
 * fixed text, never the step's argv.
 */
export function gated(job: Job, keepsStdin: boolean): Job {
  const gate = `echo; read -r _ && exec "$@"${keepsStdin ? "" : " </dev/null"}`;
  return { ...job, argv: ["/bin/sh", "-c", gate, "sh", ...job.argv], stdin: true };
}

/** Does `work` on the waiting sandbox's process, then lets the tool start. A job that ended early is left alone. */
export async function passGate(running: Running, work: (pid: number) => void): Promise<void> {
  const waiting = new AbortController();
  await Promise.race([once(running.stdout, "readable", { signal: waiting.signal }), running.exited]).finally(() =>
    waiting.abort(),
  );
  const pid = running.stdout.read(1) && (await running.pid());
  if (!pid) return running.kill();
  work(pid);
  running.stdin?.write("\n");
}
