import { execa } from "execa";
import type { Host } from "../core/host.ts";

/** A client's credential helpers may need any variable, but none of the runner's own. */
const RUNNER_VARIABLES = /^(INPUT|ACTIONS|STATE)_/;

/** Docker speaks plain HTTP to a registry on loopback. Other clients do so only when told. */
export const isOnLoopback = (image: string): boolean => /^(localhost|127\.0\.0\.1)[:/]/.test(image);

/** Runs a program that handles images, with the user's credentials, mirrors and proxies. */
export async function runClient(
  host: Host,
  program: string,
  args: readonly string[],
  more: Record<string, string> = {},
): Promise<{ stdout: string; complaint?: string }> {
  const env = Object.fromEntries(Object.entries(host.env).filter(([variable]) => !RUNNER_VARIABLES.test(variable)));
  const { stdout, stderr, failed, shortMessage } = await execa(program, args, {
    env: { ...env, ...more },
    extendEnv: false,
    stdin: "ignore",
    cancelSignal: host.signal,
    reject: false,
  });
  host.signal.throwIfAborted();
  return { stdout, complaint: failed ? stderr?.slice(-1000) || shortMessage : undefined };
}
