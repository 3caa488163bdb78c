import * as fs from "node:fs";
import type { Problem } from "../../core/problems.ts";
import { formatBytes, own } from "../../core/text.ts";
import { tailOf } from "../../execution/supervisor/capture.ts";
import { problem as sandboxProblem } from "../../isolation/codes.ts";
import type { Step, StepResult } from "../../isolation/spec.ts";
import type { TaskRequest } from "./runtime.ts";

/** The sandbox's verdict, in WDL's terms. */
export function judgeTask(task: TaskRequest, step: Step, { exitCode, problem }: StepResult): Problem | undefined {
  if (exitCode !== null && (!problem || problem.code === "step_failed")) {
    if (isAccepted(task, exitCode)) return task.fail_on_stderr ? stderrProblem(step) : undefined;
    const message = `${step.label} ended with status 0, which its return codes do not allow.`;
    return { ...(problem ?? sandboxProblem("step_failed", message)), hint: failureHint(exitCode, problem?.excerpt) };
  }
  const { log_bytes } = step.limits;
  if (
    !task.reads_stdout &&
    problem?.code === "output_overflow" &&
    fs.statSync(step.stdoutFile as string).size >= log_bytes
  ) {
    const hint = "Redirect what it prints to a file, or raise the budget `log_bytes`.";
    return sandboxProblem("log_overflow", `${step.label} printed more than ${formatBytes(log_bytes)}.`, { hint });
  }
  const budgets = { timeout: "task_seconds", scratch_overflow: "output_bytes" };
  const budget = own(budgets, problem?.code ?? "");
  return problem && budget ? { ...problem, hint: `If it needs more, raise the budget \`${budget}\`.` } : problem;
}

function isAccepted({ return_codes }: TaskRequest, exitCode: number): boolean {
  return return_codes === "*" || [return_codes].flat().includes(exitCode);
}

function stderrProblem({ label, logFile }: Step): Problem | undefined {
  const printed = fs.readFileSync(logFile);
  if (printed.length === 0) return undefined;
  const message = `${label} wrote to standard error, and it sets failOnStderr.`;
  return sandboxProblem("step_failed", message, { excerpt: tailOf(printed) });
}

function failureHint(exitCode: number, stderr = ""): string | undefined {
  if (/_miniwdl_inputs.*(cross-device|read-only|not permitted|denied|busy)/i.test(stderr))
    return 'Inputs are read-only mounts. If the task links to them or changes them, set "copy_inputs" in its fixture or comparator.';
  return exitCode === 127 ? "A program was not found. Check that the task's image has it." : undefined;
}
