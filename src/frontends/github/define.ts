import type * as z from "zod";
import type { Command, Result } from "../../commands/define.ts";
import type { Host } from "../../core/host.ts";

/** What an action can do in its step. */
export interface Step {
  host: Host;
  /**
   * Runs a command on the fields of `given` that it takes. Its report goes to the log and the job summary, its problems
   * become annotations and fail the step, and its output fields fill the action's outputs of the same names.
   */
  call(command: Command, given: Record<string, unknown>, options?: { quiet?: boolean }): Promise<Result>;
  /** Sets an output. A value that is not text is written as JSON. */
  output(name: string, value: unknown): void;
  /** A path in the job's temporary folder that nothing has yet. */
  tempPath(name: string): string;
}

export interface Action<Input extends z.ZodObject = z.ZodObject> {
  description: string;
  /** As a command's. Field names become kebab-case inputs, and lists take one item a line. */
  input: Input;
  /** Defaults that the runner works out, such as `${{ github.token }}`, by field name. */
  expressions?: Record<string, string>;
  /** Descriptions by kebab-case name. */
  outputs: Record<string, string>;
  /** Gives it a post step, which removes what a killed run left behind. */
  startsTools?: boolean;
  run(input: z.output<Input>, step: Step): Promise<void>;
  /** More for the post step. The host has the main step's token. */
  cleanUp?(host: Host): Promise<void> | void;
}

export function defineAction<Input extends z.ZodObject>(action: Action<Input>): Action<Input> {
  return action;
}
