import { once } from "node:events";
import type { Launch, Running } from "./driver.ts";

/**
 * Makes a step say that its sandbox stands, and then wait for a line before its tool starts. The shell reads only this
 * fixed text, never the step's argv.
 */
export function held(launch: Launch, keepsStdin: boolean): Launch {
  const hold = `echo; read -r _ && exec "$@"${keepsStdin ? "" : " </dev/null"}`;
  return { ...launch, argv: ["/bin/sh", "-c", hold, "sh", ...launch.argv], stdin: true };
}

/** Does `work` on the waiting sandbox's process, then lets the tool start. False when the sandbox never stood. */
export async function letStart(running: Running, work: (pid: number) => void): Promise<boolean> {
  const waiting = new AbortController();
  await Promise.race([once(running.stdout, "readable", { signal: waiting.signal }), running.exited]).finally(() =>
    waiting.abort(),
  );
  const pid = running.stdout.read(1) && (await running.pid());
  if (!pid) {
    running.kill();
    return false;
  }
  work(pid);
  running.stdin?.write("\n");
  return true;
}
