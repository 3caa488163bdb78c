import * as z from "zod";
import { problem } from "../core/codes.ts";
import { problemsOf } from "../core/errors.ts";
import type { Host } from "../core/host.ts";
import { exitCodeFor, Failure, type Problem, type PublishedProblem, publish } from "../core/problems.ts";
import { describeIssue } from "../core/schema-problems.ts";
import type { Report } from "../report/model.ts";

/** A handler's output. With any problem the command has failed, and the output says how far it got. */
export type Outcome<Output> = Output & { problems?: readonly Problem[]; warnings?: readonly Problem[] };

export interface Command<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  /** One line, for `--help`, action metadata and agents. */
  summary: string;
  /** The input fields that the CLI takes by position. The others become flags. */
  positional?: readonly string[];
  /** Fields are snake_case, and each has a description. */
  input: Input;
  output: Output;
  run(input: z.output<Input>, host: Host): Promise<Outcome<z.output<Output>>> | Outcome<z.output<Output>>;
  view(output: Outcome<z.output<Output>>, input: z.output<Input>, host: Host): Report;
  /** Shortens the problems or warnings for people. JSON keeps them all. */
  condense?(problems: readonly Problem[]): Problem[];
  /** The exit code when there is no problem, where that is not 0. */
  exitCode?(input: z.output<Input>): number;
}

export function defineCommand<Input extends z.ZodObject, Output extends z.ZodObject>(
  command: Command<Input, Output>,
): Command<Input, Output> {
  return command;
}

/** What every frontend gets back, whatever happened. */
export interface Result {
  ok: boolean;
  exitCode: number;
  output?: Record<string, unknown>;
  report?: Report;
  problems: PublishedProblem[];
  warnings: PublishedProblem[];
  /** What people are shown in their place. */
  condensed?: Pick<Result, "problems" | "warnings">;
}

/** Checks the input, runs the handler, and catches everything. `spell` words a field as the frontend's user knows it. */
export async function invoke(
  command: Command,
  given: unknown,
  host: Host,
  spell: (field: string) => string,
): Promise<Result> {
  try {
    const input = parseInput(command.input, given, spell);
    const outcome = await command.run(input, host);
    const { problems = [], warnings = [], ...output } = outcome;
    const shown = (all: readonly Problem[]) => (command.condense?.(all) ?? all).map((it) => publish(it, host));
    return {
      ...failed(problems, host),
      ...(problems.length === 0 && { ok: true, exitCode: command.exitCode?.(input) ?? 0 }),
      output,
      report: command.view(outcome, input, host),
      warnings: warnings.map((warning) => publish(warning, host)),
      ...(command.condense && { condensed: { problems: shown(problems), warnings: shown(warnings) } }),
    };
  } catch (error) {
    return resultOfError(error, host);
  }
}

export function resultOfError(error: unknown, host: Host): Result {
  const stack = host.env.BENCHLOCK_DEBUG && !(error instanceof Failure) ? (error as Error).stack : undefined;
  return failed(
    problemsOf(error).map((it) => ({ excerpt: stack, ...it })),
    host,
  );
}

function failed(problems: readonly Problem[], host: Host): Result {
  return {
    ok: false,
    exitCode: exitCodeFor(problems),
    problems: problems.map((it) => publish(it, host)),
    warnings: [],
  };
}

/** The one object that `--json` prints. */
export function toJson({ ok, output, problems, warnings }: Result): Record<string, unknown> {
  return { ok, ...output, ...(!ok && { problems }), ...(warnings.length > 0 && { warnings }) };
}

export function parseInput<Input extends z.ZodObject>(
  schema: Input,
  given: unknown,
  spell: (field: string) => string,
): z.output<Input> {
  const parsed = schema.safeParse(given, { reportInput: true, jitless: true, error: describeIssue });
  if (parsed.success) return parsed.data;
  throw new Failure(
    parsed.error.issues.map(({ path: [field], message, input }) =>
      problem(
        "usage",
        field === undefined ? message : `${spell(String(field))} ${input === undefined ? "is required" : message}.`,
      ),
    ),
  );
}

const placeholders = z.registry<{ placeholder: string }>();

/** Describes an input field, and names its value in usage lines. A name that ends in `...` takes several values. */
export function described<Schema extends z.ZodType>(schema: Schema, placeholder: string, description: string): Schema {
  const field = schema.describe(description);
  placeholders.add(field, { placeholder });
  return field;
}

export function placeholderOf(schema: z.ZodType): string | undefined {
  return placeholders.get(schema)?.placeholder;
}
