import { spawn } from "node:child_process";
import { once } from "node:events";
import { buffer, text } from "node:stream/consumers";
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
  const inherited = Object.entries(process.env).filter(([name]) => !PRIVATE_VARIABLE.test(name));
  const child = spawn(program, args, { cwd, env: { ...Object.fromEntries(inherited), ...env } });
  // A program may end without reading its input.
  child.stdin.on("error", () => {}).end(input);
  const [[exitCode], stdout, stderr] = await Promise.all([
    once(child, "close"),
    buffer(child.stdout),
    text(child.stderr),
  ]);
  return { exitCode: exitCode ?? 1, stdout, stderr };
}
