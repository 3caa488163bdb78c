import { distinctBy } from "../../core/groups.ts";
import type { JsonPath } from "../../core/json.ts";
import { own } from "../../core/text.ts";
import { type Bound, boundInputs } from "./bindings.ts";
import type { Evaluator, Plan } from "./schema.ts";
import { namesUsed, type Word, wordsOf } from "./tokens.ts";
import type { CommandFields, Token, Tool } from "./tool-schema.ts";

/** What a caller or the evaluator runs. Each `at` is a place in the plan. */
export interface ToolCommand<Fields = CommandFields & Pick<Evaluator, "output_prefix">> {
  role: "caller" | "evaluator";
  fields: Fields;
  at: JsonPath;
  steps: CommandStep[];
  tools: ToolUse[];
  words: Word[];
  /** The inputs that its argv names, directly or through a binding. It sees no other. */
  inputs: string[];
  bindings: Plan["bindings"];
}

export interface CommandStep {
  /** Absent only in a plan that the rules reject. */
  use?: ToolUse;
  /** A file in scratch to start, in the tool's runtime, in place of the tool's executable. */
  start?: string;
  argv: Token[];
  stdout?: string;
  at: JsonPath;
}

/** One naming of a tool, with the `env` and `limits` of its command. */
export interface ToolUse extends Pick<CommandFields, "env" | "limits"> {
  tool: Tool;
  at: JsonPath;
}

export function toolCommand<Fields extends CommandFields>(
  { bindings }: Bound,
  role: ToolCommand["role"],
  fields: Fields,
  at: JsonPath,
): ToolCommand<Fields> {
  const steps = stepsOf(fields, at);
  const words = steps.flatMap((step) => wordsOf(step.argv, [...step.at, "argv"]));
  const bound = namesUsed(words, "binding").flatMap((name) => boundInputs({ bindings }, name));
  const tools = [
    useOf(fields, fields.tool, at),
    ...(fields.steps ?? []).map(({ tool }, index) => useOf(fields, tool, [...at, "steps", index])),
  ].filter((use) => use !== undefined);
  return {
    role,
    fields,
    at,
    steps,
    tools,
    words,
    inputs: [...new Set([...namesUsed(words, "input"), ...bound])],
    bindings,
  };
}

/** As written or, given one sample's plan, as that sample has it. The built-in evaluator has none. */
export function evaluatorCommands(plan: Plan): ToolCommand<Evaluator>[] {
  return "builtin" in plan.evaluation ? [] : [toolCommand(plan, "evaluator", plan.evaluation, ["evaluation"])];
}

/** Each naming once, however many samples its command runs for. */
export function toolsOf(commands: readonly ToolCommand[]): ToolUse[] {
  return distinctBy(
    commands.flatMap(({ tools }) => tools),
    ({ at }) => at,
  );
}

function useOf({ env, limits }: CommandFields, tool: Tool | { scratch: string } | undefined, at: JsonPath) {
  return tool && !("scratch" in tool) ? { tool, env, limits, at: [...at, "tool"] } : undefined;
}

/** A single `argv` is a list of one step. An output role named `stdout` takes the last step's standard output. */
function stepsOf(fields: CommandFields, at: JsonPath): CommandStep[] {
  const written = fields.steps ?? (fields.argv ? [{ argv: fields.argv, stdout: fields.stdout }] : []);
  const implied = own(fields.outputs, "stdout") && !written.some(({ stdout }) => stdout === "stdout");
  return written.map(({ tool, argv, stdout }, index) => ({
    use: useOf(fields, tool, [...at, "steps", index]) ?? useOf(fields, fields.tool, at),
    start: tool && "scratch" in tool ? tool.scratch : undefined,
    argv,
    stdout: stdout ?? (implied && index === written.length - 1 ? "stdout" : undefined),
    at: fields.steps ? [...at, "steps", index] : at,
  }));
}

/** A command's output paths for one comparator, by role. */
export function outputsFor({ fields }: ToolCommand, id: string): [role: string, path: string][] {
  return Object.entries(fields.outputs).map(([role, path]) => [role, forComparator(path, id)]);
}

export function forComparator(path: string, id: string): string {
  return path.replaceAll("${comparator:id}", id);
}
