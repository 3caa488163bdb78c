import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { Host } from "../core/host.ts";
import { Pool } from "../core/pool.ts";
import { startWorker, threadCount } from "./threads.ts";

/** Where this copy of benchlock lies. Only the entry knows, since the bundler moves every other file. */
export interface Installation {
  root: string;
  entry: string;
}

export const QUIET = { progress: () => ({ advance() {}, done() {} }), toolOutput() {} };

/** The first SIGINT, SIGTERM or SIGHUP cancels the process's command, which then cleans up. */
function processSignal(): AbortSignal {
  const cancellation = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => cancellation.abort());
  // Past `ulimit -f` the write then fails and is undone. Libraries that watch signals would end the process there.
  process.on("SIGXFSZ", () => {});
  return cancellation.signal;
}

export function createHost(
  installation: Installation,
  output: Pick<Host, "progress" | "toolOutput">,
  signal = processSignal(),
): Host {
  const { env } = process;
  return {
    ...output,
    env,
    owner: env.GITHUB_REPOSITORY || `uid-${process.getuid?.() ?? env.USERNAME}`,
    ci: [env.CI, env.GITHUB_ACTIONS].some((value) => value && value !== "false" && value !== "0"),
    pullRequest: env.GITHUB_ACTIONS === "true" && env.GITHUB_EVENT_NAME?.startsWith("pull_request"),
    installRoot: installation.root,
    entry: installation.entry,
    git: async (args, options) => (await import("./programs.ts")).runGit(args, options),
    ...invocation(installation, signal),
  };
}

/** The parts of a host that belong to one call. A server makes them afresh for each. */
export function invocation(installation: Installation, signal: AbortSignal): Pick<Host, "token" | "signal" | "pool"> {
  setMaxListeners(0, signal);
  const pool = new Pool(threadCount(), signal, () => startWorker(installation.entry));
  return { token: randomBytes(12).toString("hex"), signal, pool };
}
