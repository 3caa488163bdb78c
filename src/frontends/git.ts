import type { Host } from "../core/host.ts";

/** The job's artifact token and the action's inputs are not for git, its hooks or its helpers. */
const PRIVATE_VARIABLE = /^(ACTIONS_|INPUT_|STATE_)/;

export const runGit: Host["git"] = async (args, { cwd, input, env } = {}) => {
  const { exec } = await import("@actions/exec");
  const inherited = Object.entries(process.env).filter(([name]) => !PRIVATE_VARIABLE.test(name));
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  const exitCode = await exec("git", args, {
    cwd,
    // Even an empty input is written, and raises EPIPE when git has already exited.
    input,
    env: { ...(Object.fromEntries(inherited) as Record<string, string>), GIT_TERMINAL_PROMPT: "0", ...env },
    silent: true,
    ignoreReturnCode: true,
    listeners: { stdout: (data) => stdout.push(data), stderr: (data) => stderr.push(data) },
  });
  return { exitCode, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
};
