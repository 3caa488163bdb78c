import type { JsonPath } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import { type Finding, finding } from "../plan/rules/finding.ts";
import { placeholderFindings, workflowVocabulary } from "../plan/rules/placeholders.ts";
import type { PlanView } from "../plan/samples.ts";
import type { Pipeline } from "../plan/schema.ts";
import { namesUsed } from "../plan/tokens.ts";
import { planWorkflow, type WorkflowWord } from "../plan/workflows.ts";
import type { Traits } from "./comparator.ts";

/** A whole pipeline: some outputs of a WDL workflow are the callset. */
export function workflowComparator(plan: PlanView, declared: Pipeline, at: JsonPath): Traits {
  const workflow = planWorkflow(plan, declared, [...at, "workflow"]);
  const { words, fields } = workflow;
  return {
    origin: "execute",
    parts: [fields.callset].flat(),
    analysisInputs: namesUsed(words, "input"),
    workflows: [workflow],
    files: workflow.sources,
    findings: (unpinned) =>
      words.flatMap((word) => {
        const unknown = placeholderFindings(plan, [word], workflowVocabulary(plan, declared));
        return unknown.length > 0 ? unknown : formFindings(word, unpinned);
      }),
    produce: (means) => means.runWorkflow(workflow),
  };
}

function formFindings({ text, at, field, placeholder, ending, files }: WorkflowWord, unpinned: boolean): Finding[] {
  const mustBeFile = ending !== "" || field === "files";
  if (!placeholder || (mustBeFile && placeholder.kind === "comparator")) {
    const hint = "Write ${input:ID} or ${binding:ROLE} alone or, for a sidecar, with its ending: ${input:reads}.bai.";
    return [finding(at, "placeholder_partial", `${quote(text)} is not a placeholder of a file.`, hint)];
  }
  // `pin` has yet to find the sidecars.
  if (!ending || files.length === 1 || (unpinned && files.length === 0)) return [];
  const message = `${quote(text)} must name one sidecar, and ${files.length} end in ${quote(ending)}.`;
  const hint = "Put the index beside its input and run `benchlock pin`, or list it in the input's `sidecars`.";
  return [finding(at, "placeholder_unknown", message, hint)];
}
