import { readFileSync } from "node:fs";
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

/** A shell's own statuses for a command that could not start. They pass only where a fixture names them. */
const NOT_STARTED = [126, 127];

export async function judge(host: Host, run: Finished, assertion: Assertion): Promise<Verdict> {
  const observed = assertion.kind === "fails" ? observeFailure(run, assertion) : await observe(host, run, assertion);
  const { kind, output, ...expected } = {
    output: "",
    ...(assertion.kind === "fails" && { code: "step_failed" }),
    ...assertion,
  };
  const same = (a: unknown, b: unknown) => a !== undefined && canonicalJson([a]) === canonicalJson([b]);
  const passed = typeof observed !== "string" && Object.entries(expected).every(([key, it]) => same(observed[key], it));
  return { assertion, passed, observed };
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

function observeFailure(
  { problems, tasks, root }: Finished,
  expected: Extract<Assertion, { kind: "fails" }>,
): Observation {
  const [cause] = problems;
  if (!cause) return "The run succeeded.";
  const failed = tasks.filter(({ problem }) => problem === cause.code);
  const task = failed.find((it) => [it.task, it.call].includes(expected.task ?? "")) ?? failed[0];
  if (expected.exit_code === undefined && NOT_STARTED.includes(task?.exit_code ?? 0))
    return `A program could not be started (status ${task?.exit_code}).`;
  const stderr = task ? readFileSync(join(root, task.logs, "stderr.txt"), "utf8") : (cause.excerpt ?? "");
  return {
    code: cause.code,
    task: task?.call === expected.task ? task?.call : task?.task,
    exit_code: task?.exit_code,
    stderr: expected.stderr && stderr.includes(expected.stderr) ? expected.stderr : undefined,
  };
}
