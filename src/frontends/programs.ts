import type { GitResult, Host } from "../core/host.ts";

/** The job's artifact token and the action's inputs are not for other programs, such as git's hooks or pip. */
const PRIVATE_VARIABLE = /^(ACTIONS_|INPUT_|STATE_)/;

export const runGit: Host["git"] = (args, options) =>
  runProgram("git", args, { ...options, env: { GIT_TERMINAL_PROMPT: "0", ...options?.env } });

export async function runProgram(
  program: string,
  args: string[],
  { cwd, input, env }: Parameters<Host["git"]>[1] = {},
): Promise<GitResult> {
  const { exec } = await import("@actions/exec");
  const inherited = Object.entries(process.env).filter(([name]) => !PRIVATE_VARIABLE.test(name));
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  // The library splits its first argument at spaces, unless it is quoted.
  const exitCode = await exec(JSON.stringify(program), args, {
    cwd,
    // Even an empty input is written, and raises EPIPE when the program has already exited.
    input,
    env: { ...(Object.fromEntries(inherited) as Record<string, string>), ...env },
    silent: true,
    ignoreReturnCode: true,
    listeners: { stdout: (data) => stdout.push(data), stderr: (data) => stderr.push(data) },
  });
  return { exitCode, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
}
