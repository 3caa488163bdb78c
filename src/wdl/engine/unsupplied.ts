import { existsSync, mkdtempSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { isWithin } from "../../core/paths.ts";
import { fail, type Problem } from "../../core/problems.ts";
import type { Sandbox } from "../../execution/executor.ts";
import type { Step } from "../../isolation/spec.ts";
import { problem } from "../codes.ts";

/**
 * A task's own default can name a file that nothing supplies, and a command may well pass over its absence. Once the
 * command has ended, each such path must be a file that it wrote, or one of its image.
 */
export async function unsuppliedProblem(
  sandbox: Sandbox,
  step: Step,
  paths: readonly string[],
  work: { onHost: string; seen: string },
): Promise<Problem | undefined> {
  for (const path of paths) {
    const seen = resolve(work.seen, path);
    const present = isWithin(work.seen, seen)
      ? existsSync(join(work.onHost, relative(work.seen, seen)))
      : await inImage(sandbox, step, seen);
    if (present) continue;
    const hint = "Give the file as an input. A task sees only its inputs and its image.";
    return problem("wdl_host_file", `${step.label} has an input whose default names no file.`, { excerpt: path, hint });
  }
  return undefined;
}

async function inImage(sandbox: Sandbox, step: Step, path: string): Promise<boolean> {
  // The task's own folder is settled, and must not be mounted again.
  const empty = mkdtempSync(join(step.stage, "look-"));
  const { exitCode, problem: cause } = await sandbox.run({
    ...step,
    argv: ["/bin/sh", "-c", 'test -e "$0"', path],
    readOnly: [],
    writable: step.writable.map((it) => ({ ...it, source: empty })),
    logFile: `${empty}.log`,
    stdoutFile: undefined,
  });
  if (cause && cause.code !== "step_failed") fail(cause);
  return exitCode === 0;
}
