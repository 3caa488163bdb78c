import { isConfinedPath } from "../../../core/paths.ts";
import { quote, some } from "../../../core/text.ts";
import type { Comparator } from "../../comparators/comparator.ts";
import { boundInputs, boundRoles } from "../bindings.ts";
import type { ToolCommand } from "../commands.ts";
import type { DeclaredComparator, Plan } from "../schema.ts";
import type { Placeholder, Word } from "../tokens.ts";
import type { Tool } from "../tool-schema.ts";
import { type Finding, finding } from "./finding.ts";

const KINDS = ["input", "binding", "tool", "output", "comparator", "evaluation", "scratch"];

/** The names that each kind of placeholder may take in one argv. A kind that is absent is not available there. */
export type Vocabulary = Map<string, string[]>;

export function versionVocabulary(tool: Tool | undefined): Vocabulary {
  return new Map([["tool", Object.keys(tool?.artifacts ?? {})]]);
}

export function stepVocabulary(
  plan: Plan,
  { role, fields }: ToolCommand,
  served: readonly Comparator[],
  tool: Tool | undefined,
): Vocabulary {
  const sample = sampleName(served.map(({ declared }) => declared));
  const own: [string, string[]][] =
    role === "caller"
      ? [
          ["output", Object.keys(fields.outputs)],
          ["comparator", ["id", ...sample]],
        ]
      : [
          ["evaluation", fields.output_prefix ? ["prefix"] : []],
          ["comparator", ["id", "callset", ...sample]],
        ];
  return new Map([...versionVocabulary(tool), ...inputVocabulary(plan), ["scratch", []], ...own]);
}

export function workflowVocabulary(plan: Plan, declared: DeclaredComparator): Vocabulary {
  return new Map([...inputVocabulary(plan), ["comparator", ["id", ...sampleName([declared])]]]);
}

function inputVocabulary(plan: Plan): Vocabulary {
  return new Map([
    ["input", Object.keys(plan.inputs)],
    ["binding", boundRoles(plan)],
  ]);
}

function sampleName(served: readonly DeclaredComparator[]): string[] {
  return served.every((declared) => "sample" in declared) ? ["sample"] : [];
}

export function placeholderFindings(
  plan: Plan,
  words: readonly Word[],
  vocabulary: Vocabulary,
  served: readonly Comparator[] = [],
): Finding[] {
  return words.flatMap(({ text, at, joined, placeholder }) => {
    if (!placeholder) return [];
    const { kind, name } = placeholder;
    const names = vocabulary.get(kind);
    if (!names) {
      const hint = `Placeholders here start with ${[...vocabulary.keys()].join(", ")}.`;
      const code = KINDS.includes(kind) ? "placeholder_not_allowed" : "placeholder_unknown";
      return [finding(at, code, `${quote(text)} cannot be used in this command.`, hint)];
    }
    if (kind === "scratch") {
      if (name === "" || isConfinedPath(name)) return [];
      return [finding(at, "argv_traversal", `${quote(text)} must name a path inside the scratch folder.`)];
    }
    if (!names.includes(name)) {
      const hint = declarationHint(placeholder) ?? `Here, ${kind} can be ${some(names, 10) || "nothing"}.`;
      return [finding(at, "placeholder_unknown", `${quote(text)} is not declared.`, hint)];
    }
    if (!joined || !isSeveralFiles(plan, served, placeholder)) return [];
    const hint = "Give it a token of its own, where it becomes one argument for each file.";
    const message = `${quote(text)} stands for several files, so it cannot be joined.`;
    return [finding(at, "placeholder_not_allowed", message, hint)];
  });
}

function declarationHint({ kind, name }: Placeholder): string | undefined {
  if (kind === "evaluation" && name === "prefix") return "Give the evaluation an `output_prefix`.";
  return kind === "comparator" && name === "sample" ? "Give every comparator that it serves a `sample`." : undefined;
}

function isSeveralFiles(plan: Plan, served: readonly Comparator[], { kind, name }: Placeholder): boolean {
  if (kind === "binding") return boundInputs(plan, name).length > 1;
  return kind === "comparator" && name === "callset" && served.some(({ parts }) => parts.length > 1);
}
