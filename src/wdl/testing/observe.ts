import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { join, posix } from "node:path";
import { canonicalJson } from "../../core/digest.ts";
import type { Host } from "../../core/host.ts";
import { own, plural } from "../../core/text.ts";
import { textBytes } from "../../formats/chunks.ts";
import type { Description } from "../describe.ts";
import type { RunResult } from "../engine/context.ts";
import { parseSelector } from "../fixtures/rules.ts";
import type { Assertion } from "../fixtures/schema.ts";
import { mapJson } from "../values.ts";
import { contentTask } from "./content.ts";
import type { Verdict } from "./schema.ts";

/** A finished run, and the evidence folder that holds its files. */
export interface Finished extends RunResult {
  root: string;
  /** Where its outputs lie in that folder. */
  outputsFolder: string;
  description: Description;
}

/** The fields that an assertion would need in order to pass, or a text that says why none would do. */
export type Observation = Record<string, unknown> | string;

type OutputAssertion = Exclude<Assertion, { kind: "fails" }>;
type ExpectedFailure = Extract<Assertion, { kind: "fails" }>;

/** A shell's own statuses for a command that could not start. */
const NOT_STARTED = [126, 127];
/** In a pipeline, or without `set -e`, a later command's status hides those, and only the shell's words are left. */
const NOT_FOUND = /: line \d+: .*: command not found$/m;

export async function judge(host: Host, run: Finished, assertion: Assertion): Promise<Verdict> {
  const observed = assertion.kind === "fails" ? observeFailure(run, assertion) : await observe(host, run, assertion);
  return { assertion, passed: typeof observed !== "string" && differing(assertion, observed).length === 0, observed };
}

/** The fields of an assertion that an observation does not bear out. */
export function differing(assertion: Assertion, observed: Record<string, unknown>): string[] {
  const { kind, output, ...expected } = {
    output: "",
    ...(assertion.kind === "fails" && { code: "step_failed" }),
    ...assertion,
  };
  const same = (a: unknown, b: unknown) => a !== undefined && canonicalJson([a]) === canonicalJson([b]);
  return Object.entries(expected).flatMap(([key, it]) => (it === undefined || same(observed[key], it) ? [] : [key]));
}

async function observe(host: Host, run: Finished, assertion: OutputAssertion): Promise<Observation> {
  const selected = select(run, assertion.output);
  const isPath = (it: unknown) => typeof it === "string" && it.startsWith(`${run.outputsFolder}/`);
  if (selected === undefined) return "The output has no such item.";
  if (assertion.kind === "value_equals")
    return { expected: mapJson(selected, (it) => (isPath(it) ? posix.basename(it as string) : undefined)) };
  const value = Array.isArray(selected) && selected.length === 1 ? selected[0] : selected;
  if (Array.isArray(value))
    return `The output has ${plural(value.length, "item")}: name one, as in ${assertion.output}[0].`;
  const text = assertion.kind === "contains" ? assertion.text : undefined;
  if (text && typeof value === "string" && !isPath(value))
    return value.includes(text) ? { text } : { beginning: value.slice(0, 400) };
  const file = run.artifacts.find(({ path }) => path === value);
  if (!file) return value === null ? "The output is absent." : "The output is not a file.";
  if (assertion.kind === "file_digest") return { size: file.size, sha256: file.sha256 };
  const path = join(run.root, file.path);
  const { problems, found } = await host.pool.run(
    contentTask,
    { kind: assertion.kind, path, text },
    { bytes: textBytes(path) },
  );
  return problems[0]?.message ?? found;
}

/** Follows indices and members, and paths within a folder. */
function select({ outputs, description, artifacts }: Finished, selector: string): unknown {
  return (parseSelector(selector, description) ?? [""]).reduce<unknown>((value, key) => {
    if (typeof value === "string") return artifacts.find(({ path }) => path === `${value}/${key}`)?.path;
    return typeof value === "object" && value !== null ? own(value as Record<string, unknown>, key) : undefined;
  }, outputs);
}

function observeFailure({ problems, tasks, failedIn, root }: Finished, expected: ExpectedFailure): Observation {
  const [cause] = problems;
  if (!cause) return "The run succeeded.";
  // When miniwdl gives up over a task's outputs, the task's command has already ended well.
  const failed = tasks.filter(({ problem, call }) => problem === cause.code || call === failedIn);
  const task = failed.find((it) => [it.task, it.call].includes(expected.task ?? "")) ?? failed[0];
  const stderr = task ? readFileSync(join(root, task.logs, "stderr.txt"), "utf8") : "";
  const said = cause.code === "step_failed" ? [stderr] : [stderr, cause.excerpt];
  return (
    accident(task?.exit_code ?? 0, stderr, expected) ?? {
      code: cause.code,
      task: task?.call === expected.task ? task?.call : task?.task,
      exit_code: task?.exit_code,
      stderr: said.some((it) => expected.stderr && it?.includes(expected.stderr)) ? expected.stderr : undefined,
    }
  );
}

/** A missing program or a crash would fail on any input. It is the expected failure only where the fixture says so. */
function accident(status: number, stderr: string, expected: ExpectedFailure): string | undefined {
  const signal = Object.entries(constants.signals).find(([, number]) => number === status - 128)?.[0];
  if (signal || NOT_STARTED.includes(status)) {
    if (expected.exit_code !== undefined) return undefined;
    return `A program ${signal ? `was ended by ${signal}` : "could not be started"} (status ${status}).`;
  }
  return !expected.stderr && NOT_FOUND.test(stderr) ? "A program was not found." : undefined;
}
