import { posix } from "node:path";
import { formatPath, type JsonPath } from "../../../core/json.ts";
import { isConfinedPath } from "../../../core/paths.ts";
import { FILLED_BY_PIN } from "../../../core/schemas.ts";
import type { Comparator } from "../../comparators/comparator.ts";
import type { CommandStep, ToolCommand, ToolUse } from "../commands.ts";
import type { Plan } from "../schema.ts";
import { placeholderIn, wordsOf } from "../tokens.ts";
import { isSlot } from "../tool-schema.ts";
import { argvFindings } from "./argv.ts";
import { type Code, type Finding, finding, missingField, roleFindings } from "./finding.ts";
import { placeholderFindings, stepVocabulary, versionVocabulary } from "./placeholders.ts";

/** A command says in one way what to run, and names only what it declares. */
export function commandFindings(plan: Plan, command: ToolCommand, served: readonly Comparator[]): Finding[] {
  return [
    ...formFindings(command),
    ...command.tools.flatMap((tool) => toolFindings(plan, tool)),
    ...command.steps.flatMap((step, index) => stepFindings(plan, command, served, step, index)),
    ...Object.keys(command.fields.collect ?? {}).flatMap((role) =>
      roleFindings(command, role, [...command.at, "collect", role]),
    ),
  ];
}

/** The pins that only some tools need, so that the schema cannot ask for them. */
export function toolPinFindings(command: ToolCommand): Finding[] {
  return command.tools.flatMap(({ tool: { image, executable, expected_version }, at }) => {
    const missing = [
      !image && !isSlot(executable) && !executable.sha256 && [...at, "executable", "sha256"],
      !isSlot(image) && !isSlot(executable) && expected_version === undefined && [...at, "expected_version"],
    ];
    return missing.flatMap((path) => (path ? [missingField(path, FILLED_BY_PIN.hint)] : []));
  });
}

/** Each fault that is text completes a sentence about the value `at`. */
function faultsAt(at: JsonPath, code: Code, faults: readonly unknown[]): Finding[] {
  return faults.filter(Boolean).map((fault) => finding(at, code, `${formatPath(at)} ${fault}.`));
}

function formFindings({ fields, at }: ToolCommand): Finding[] {
  return faultsAt(at, "command_form", [
    !fields.argv === !fields.steps && "needs either `argv` or `steps`",
    fields.steps && fields.stdout && "has `steps`, so `stdout` belongs in one of them",
    Object.keys(fields.outputs).length === 0 && "declares no output",
  ]);
}

function toolFindings(plan: Plan, { tool, at }: ToolUse): Finding[] {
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
    ...faultsAt(at, "tool_form", faults),
    ...argvFindings(tool.version_argv, argvAt),
    ...placeholderFindings(plan, wordsOf(tool.version_argv, argvAt), versionVocabulary(tool)),
  ];
}

function stepFindings(
  plan: Plan,
  command: ToolCommand,
  served: readonly Comparator[],
  { use, start, argv, stdout, at }: CommandStep,
  index: number,
): Finding[] {
  const faults = [
    !use && "has no `tool`",
    start && index === 0 && "is the first step, so nothing is in scratch to start",
  ];
  const target = placeholderIn(stdout);
  const toScratch = target?.kind === "scratch" && isConfinedPath(target.name);
  const argvAt = [...at, "argv"];
  return [
    ...faultsAt(at, "command_form", faults),
    ...argvFindings(argv, argvAt),
    ...placeholderFindings(plan, wordsOf(argv, argvAt), stepVocabulary(plan, command, served, use?.tool), served),
    ...(stdout === undefined || toScratch ? [] : roleFindings(command, stdout, [...at, "stdout"])),
  ];
}
