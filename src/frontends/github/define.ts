import type * as z from "zod";
import type { Command, Result } from "../../commands/define.ts";
import type { Host } from "../../core/host.ts";
import type { Problem } from "../../core/problems.ts";
import { reviewInputs } from "./review-inputs.ts";

/** What an action can do in the CI job that runs it. */
export interface Job {
  host: Host;
  /**
   * Runs a command on the fields of `given` that it takes. Its report goes to the log and the job summary, its problems
   * become annotations and fail the action, and its output fields fill the action's outputs of the same names.
   */
  call(command: Command, given: Record<string, unknown>, options?: { quiet?: boolean }): Promise<Result>;
  /** Does some work; if it throws, that is shown and fails the action, which goes on. */
  attempt(work: () => Promise<unknown>): Promise<void>;
  failed(): boolean;
  warn(warning: Problem): void;
  /** Sets an output. A value that is not text is written as JSON. */
  output(name: string, value: unknown): void;
  /** A path in the job's temporary folder that nothing has yet. */
  tempPath(name: string): string;
}

export interface Action<Input extends z.ZodObject = z.ZodObject> {
  description: string;
  /** As a command's. Field names become kebab-case inputs, lists take one item a line, and `token` defaults to the job's. */
  input: Input;
  /** Descriptions by kebab-case name. */
  outputs: Record<string, string>;
  /** Gives it a post step, which removes what a killed run left behind. */
  startsTools?: boolean;
  /** For one with a `config` input that only sometimes reads it. Only then does a pull request need a checkout. */
  readsSettings?(input: z.output<Input>): boolean;
  run(input: z.output<Input>, job: Job): Promise<void>;
  /** More for the post step. The host has the main step's token. */
  cleanUp?(host: Host): Promise<void> | void;
}

/** An action that reads settings takes them from a pull request's base commit, so it gets the inputs for that. */
export function defineAction<Input extends z.ZodObject>(action: Action<Input>): Action<Input> {
  return "config" in action.input.shape
    ? { ...action, input: action.input.extend(reviewInputs) as unknown as Input }
    : action;
}
