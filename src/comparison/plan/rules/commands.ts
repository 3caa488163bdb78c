import { posix } from "node:path";
import { problem as coreProblem } from "../../../core/codes.ts";
import { formatPath } from "../../../core/json.ts";
import { isConfinedPath } from "../../../core/paths.ts";
import { FILLED_BY_PIN } from "../../../core/schemas.ts";
import { own, quote, some } from "../../../core/text.ts";
import { problem } from "../../codes.ts";
import { type Job, type JobStep, type JobTool, stepsOf, toolsOf } from "../commands.ts";
import type { Plan } from "../schema.ts";
import { placeholderIn, wordsOf } from "../tokens.ts";
import { isSlot } from "../tool-schema.ts";
import { argvFindings } from "./argv.ts";
import type { Finding } from "./finding.ts";
import { placeholderFindings, stepVocabulary, versionVocabulary } from "./placeholders.ts";

/** A job says in one way what to run, and names only what it declares. */
export function jobFindings(plan: Plan, job: Job): Finding[] {
  return [
    ...formFindings(job),
    ...toolsOf(job).flatMap((tool) => toolFindings(plan, tool)),
    ...stepsOf(job).flatMap((step, index) => stepFindings(plan, job, step, index)),
    ...Object.keys(job.command.collect ?? {}).flatMap((role) => roleFindings(job, role, [...job.at, "collect", role])),
  ];
}

/** The pins that only some tools need, so that the schema cannot ask for them. */
export function toolPinFindings(job: Job): Finding[] {
  return toolsOf(job).flatMap(({ tool: { image, executable, expected_version }, at }) => {
    const missing = [
      !image && !isSlot(executable) && !executable.sha256 && [...at, "executable", "sha256"],
      !isSlot(image) && !isSlot(executable) && expected_version === undefined && [...at, "expected_version"],
    ];
    return missing.flatMap((path): Finding[] =>
      path
        ? [[path, coreProblem("missing_field", `${formatPath(path)} is missing.`, { hint: FILLED_BY_PIN.hint })]]
        : [],
    );
  });
}

export function roleFindings({ command }: Job, role: string, at: Finding[0]): Finding[] {
  if (own(command.outputs, role)) return [];
  const hint = `Add it to \`outputs\`, which has ${some(Object.keys(command.outputs)) || "nothing"}.`;
  return [[at, problem("output_role_unknown", `No output has the role ${quote(role)}.`, { hint })]];
}

function formFindings({ command, at }: Job): Finding[] {
  const faults = [
    !command.argv === !command.steps && "needs either `argv` or `steps`",
    command.steps && command.stdout && "has `steps`, so `stdout` belongs in one of them",
    Object.keys(command.outputs).length === 0 && "declares no output",
  ];
  return faults.flatMap((fault): Finding[] =>
    fault ? [[at, problem("command_form", `${formatPath(at)} ${fault}.`)]] : [],
  );
}

function toolFindings(plan: Plan, { tool, at }: JobTool): Finding[] {
  const { image, executable } = tool;
  const inside = !isSlot(executable) && !executable.sha256 && !executable.root && posix.isAbsolute(executable.path);
  const faults = [
    image &&
      !inside &&
      "has an image, whose digest pins it, so its executable is only an absolute `path` inside the image",
    image && tool.runtime_dirs && "has an image, which is its runtime, so it takes no `runtime_dirs`",
  ];
  const argvAt = [...at, "version_argv"];
  return [
    ...faults.flatMap((fault): Finding[] => (fault ? [[at, problem("tool_form", `${formatPath(at)} ${fault}.`)]] : [])),
    ...argvFindings(tool.version_argv, argvAt),
    ...placeholderFindings(plan, wordsOf(tool.version_argv, argvAt), versionVocabulary(tool)),
  ];
}

function stepFindings(plan: Plan, job: Job, { tool, start, argv, stdout, at }: JobStep, index: number): Finding[] {
  const faults = [
    !tool && "has no `tool`",
    start && index === 0 && "is the first step, so nothing is in scratch to start",
  ];
  const target = placeholderIn(stdout);
  const toScratch = target?.kind === "scratch" && isConfinedPath(target.name);
  return [
    ...faults.flatMap((fault): Finding[] =>
      fault ? [[at, problem("command_form", `${formatPath(at)} ${fault}.`)]] : [],
    ),
    ...argvFindings(argv, [...at, "argv"]),
    ...placeholderFindings(plan, wordsOf(argv, [...at, "argv"]), stepVocabulary(plan, job, tool)),
    ...(stdout === undefined || toScratch ? [] : roleFindings(job, stdout, [...at, "stdout"])),
  ];
}
