import { isConfinedPath } from "../../../core/paths.ts";
import { quote, some } from "../../../core/text.ts";
import { problem } from "../../codes.ts";
import { boundInputs, callsetInputs, callsetRoles, type Job } from "../commands.ts";
import type { Evaluator, Plan } from "../schema.ts";
import type { Placeholder, Word } from "../tokens.ts";
import type { Tool } from "../tool-schema.ts";
import type { Finding } from "./finding.ts";

const KINDS = ["input", "binding", "tool", "output", "comparator", "evaluation", "scratch"];

/** The names that each kind of placeholder may take in one argv. A kind that is absent is not available there. */
export type Vocabulary = Map<string, string[]>;

export function versionVocabulary(tool: Tool | undefined): Vocabulary {
  return new Map([["tool", Object.keys(tool?.artifacts ?? {})]]);
}

export function stepVocabulary(plan: Plan, job: Job, tool: Tool | undefined): Vocabulary {
  const served = job.role === "caller" ? [job.command] : plan.comparators;
  const sample = served.every((comparator) => "sample" in comparator) ? ["sample"] : [];
  const own: [string, string[]][] =
    job.role === "caller"
      ? [
          ["output", Object.keys(job.command.outputs)],
          ["comparator", ["id", ...sample]],
        ]
      : [
          ["evaluation", (job.command as Evaluator).output_prefix ? ["prefix"] : []],
          ["comparator", ["id", "callset", ...sample]],
        ];
  return new Map([
    ...versionVocabulary(tool),
    ["input", Object.keys(plan.inputs)],
    ["binding", Object.keys(plan.bindings).filter((role) => boundInputs(plan, role).length > 0)],
    ["scratch", []],
    ...own,
  ]);
}

export function placeholderFindings(plan: Plan, words: readonly Word[], vocabulary: Vocabulary): Finding[] {
  return words.flatMap(({ text, at, joined, placeholder }): Finding[] => {
    if (!placeholder) return [];
    const { kind, name } = placeholder;
    const names = vocabulary.get(kind);
    if (!names) {
      const hint = `Placeholders here start with ${[...vocabulary.keys()].join(", ")}.`;
      const code = KINDS.includes(kind) ? "placeholder_not_allowed" : "placeholder_unknown";
      return [[at, problem(code, `${quote(text)} cannot be used in this command.`, { hint })]];
    }
    if (kind === "scratch") {
      if (name === "" || isConfinedPath(name)) return [];
      return [[at, problem("argv_traversal", `${quote(text)} must name a path inside the scratch folder.`)]];
    }
    if (!names.includes(name)) {
      const hint = declarationHint(placeholder) ?? `Here, ${kind} can be ${some(names, 10) || "nothing"}.`;
      return [[at, problem("placeholder_unknown", `${quote(text)} is not declared.`, { hint })]];
    }
    if (!joined || !isSeveralFiles(plan, placeholder)) return [];
    const hint = "Give it a token of its own, where it becomes one argument for each file.";
    return [
      [
        at,
        problem("placeholder_not_allowed", `${quote(text)} stands for several files, so it cannot be joined.`, {
          hint,
        }),
      ],
    ];
  });
}

function declarationHint({ kind, name }: Placeholder): string | undefined {
  if (kind === "evaluation" && name === "prefix") return "Give the evaluation an `output_prefix`.";
  return kind === "comparator" && name === "sample" ? "Give every comparator that it serves a `sample`." : undefined;
}

function isSeveralFiles(plan: Plan, { kind, name }: Placeholder): boolean {
  if (kind === "binding") return boundInputs(plan, name).length > 1;
  const counts = plan.comparators.map((it) => (it.mode === "execute" ? callsetRoles(it) : callsetInputs(it)).length);
  return kind === "comparator" && name === "callset" && counts.some((count) => count > 1);
}
