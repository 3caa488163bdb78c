import type { JsonPath } from "../../core/json.ts";
import { own } from "../../core/text.ts";
import type { Caller, Comparator, Evaluator, Plan } from "./schema.ts";
import { namesUsed, type Word, wordsOf } from "./tokens.ts";
import { type CommandFields, isSlot, type Token, type Tool } from "./tool-schema.ts";

/** What a caller or the evaluator runs. `at` is its place in the plan. */
export interface Job {
  role: "caller" | "evaluator";
  command: CommandFields;
  at: JsonPath;
}

export interface JobStep {
  /** Absent only in a plan that the rules reject. */
  tool?: Tool;
  /** A file in scratch to start, in the tool's runtime, in place of the tool's executable. */
  start?: string;
  argv: Token[];
  stdout?: string;
  at: JsonPath;
}

export interface JobTool {
  tool: Tool;
  job: Job;
  at: JsonPath;
}

export function callerJob(plan: Plan, caller: Caller): Job {
  return { role: "caller", command: caller, at: ["comparators", plan.comparators.indexOf(caller)] };
}

export function evaluatorJobs(plan: Plan): (Job & { command: Evaluator })[] {
  return "builtin" in plan.evaluation ? [] : [{ role: "evaluator", command: plan.evaluation, at: ["evaluation"] }];
}

export function strataOf({ evaluation }: Plan): [name: string, input: string][] {
  return Object.entries(("builtin" in evaluation && evaluation.strata) || {});
}

export function callerJobs(plan: Plan, comparators: readonly Comparator[] = plan.comparators): Job[] {
  return comparators.flatMap((comparator) => (comparator.mode === "execute" ? [callerJob(plan, comparator)] : []));
}

export function allJobs(plan: Plan): Job[] {
  return [...callerJobs(plan), ...evaluatorJobs(plan)];
}

/** A single `argv` is a list of one step. An output role named `stdout` takes the last step's standard output. */
export function stepsOf({ command, at }: Job): JobStep[] {
  const written = command.steps ?? (command.argv ? [{ argv: command.argv, stdout: command.stdout }] : []);
  const implied = own(command.outputs, "stdout") && !written.some(({ stdout }) => stdout === "stdout");
  return written.map(({ tool, argv, stdout }, index) => ({
    tool: tool && !("scratch" in tool) ? tool : command.tool,
    start: tool && "scratch" in tool ? tool.scratch : undefined,
    argv,
    stdout: stdout ?? (implied && index === written.length - 1 ? "stdout" : undefined),
    at: command.steps ? [...at, "steps", index] : at,
  }));
}

export function toolsOf(job: Job): JobTool[] {
  return [
    { tool: job.command.tool, at: job.at },
    ...(job.command.steps ?? []).map(({ tool }, index) => ({ tool, at: [...job.at, "steps", index] })),
  ].flatMap(({ tool, at }) => (tool && !("scratch" in tool) ? [{ tool, job, at: [...at, "tool"] }] : []));
}

export function jobWords(job: Job): Word[] {
  return stepsOf(job).flatMap(({ argv, at }) => wordsOf(argv, [...at, "argv"]));
}

export const BED_ROLES = ["effective_bed", "confident_bed", "callable_bed", "assay_target_bed"];

/** The inputs behind a binding: none for an unknown or unset role, several for a truth of several files. */
export function boundInputs(plan: Plan, role: string): string[] {
  return [own<string | string[] | null>(plan.bindings, role) ?? []].flat();
}

/** The inputs that a job's argv names, directly or through a binding. It sees no other. */
export function jobInputs(plan: Plan, job: Job): string[] {
  const words = jobWords(job);
  return [
    ...new Set([
      ...namesUsed(words, "input"),
      ...namesUsed(words, "binding").flatMap((role) => boundInputs(plan, role)),
    ]),
  ];
}

export function callsetInputs(comparator: Comparator): string[] {
  return comparator.mode === "precomputed" && !isSlot(comparator.callset_input)
    ? [comparator.callset_input].flat()
    : [];
}

export function callsetRoles(caller: Caller): string[] {
  return caller.callset ?? ["callset"];
}

/** A job's output paths for one comparator, by role. */
export function outputsFor({ command }: Job, id: string): [role: string, path: string][] {
  return Object.entries(command.outputs).map(([role, path]) => [role, forComparator(path, id)]);
}

export function forComparator(path: string, id: string): string {
  return path.replaceAll("${comparator:id}", id);
}

/** The inputs that would tell a caller the answer, each with what it is. */
export function truthSideInputs(plan: Plan): Map<string, string> {
  const roles = {
    effective_bed: "the effective regions",
    confident_bed: "the confident regions",
    truth_vcf: "the truth",
  };
  return new Map([
    ...strataOf(plan).map(([, id]) => [id, "a stratification"] as const),
    ...(plan.gate?.must_detect ? [[plan.gate.must_detect, "the must-detect list"] as const] : []),
    ...Object.entries(roles).flatMap(([role, what]) => boundInputs(plan, role).map((id) => [id, what] as const)),
  ]);
}

/** The hashes of the truth-side inputs and their sidecars, each with what it is. */
export function truthSideHashes(plan: Plan): Map<string, string> {
  return new Map(
    [...truthSideInputs(plan)].flatMap(([id, what]) => {
      const input = own(plan.inputs, id);
      const sidecars = (input?.sidecars ?? []).map(({ sha256 }) => [sha256, `an index of ${what}`] as const);
      return input
        ? [...sidecars, [input.sha256, what] as const].filter(([sha256]) => /^[0-9a-f]{64}$/.test(sha256))
        : [];
    }),
  );
}
