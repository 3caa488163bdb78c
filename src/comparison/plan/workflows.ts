import { basename } from "node:path";
import { formatPath, type JsonPath } from "../../core/json.ts";
import { own } from "../../core/text.ts";
import { mapJson } from "../../wdl/source/values.ts";
import { inSample, workflowPath } from "../run/layout.ts";
import { boundInputs } from "./bindings.ts";
import { fileId, type PlanFile, planFile } from "./files.ts";
import type { PlanView } from "./samples.ts";
import type { Pipeline, Plan } from "./schema.ts";
import { placeholderIn, splitEnding, type Word } from "./tokens.ts";
import { isSlot } from "./tool-schema.ts";
import type { WorkflowFields } from "./workflow-schema.ts";

/** What a workflow comparator runs for one sample. Each `at` is a place in the plan. */
export interface PlanWorkflow extends Pick<Pipeline, "id" | "sample"> {
  sample_id?: string;
  fields: WorkflowFields;
  at: JsonPath;
  /** The evidence's folder for its sources, its tasks' logs and its outputs. */
  folder: string;
  /** The entry, then its pinned imports. A bundle lists its own. */
  sources: PlanFile[];
  /** The placeholders among its `inputs`, and the values of its `files`. */
  words: WorkflowWord[];
  /** The inputs that those name, directly or through a binding. It sees no other. */
  inputs: string[];
}

export interface WorkflowWord extends Word {
  /** The input's name or the URL that it stands under. */
  key: string;
  field: "inputs" | "files";
  /** What follows the placeholder, to name a sidecar. */
  ending: string;
  /** The files that it could mean. In a plan that keeps the rules, an input or a binding means exactly one. */
  files: { id: string; input: string; name: string }[];
}

/** Any other `${` is the WDL's own business. */
const MEANT_AS_PLACEHOLDER = /\$\{(input|binding|comparator|output|evaluation|scratch|tool)\b/;

export function planWorkflow(plan: PlanView, { id, sample, workflow: fields }: Pipeline, at: JsonPath): PlanWorkflow {
  const words = Object.entries(fields.files ?? {}).map(([url, text]) => wordOf(plan, text, at, "files", [url]));
  mapJson(fields.inputs, (value, path) => {
    if (typeof value === "string" && MEANT_AS_PLACEHOLDER.test(value))
      words.push(wordOf(plan, value, at, "inputs", path));
  });
  return {
    ...{ id, sample, sample_id: plan.sample?.id, fields, at, words },
    folder: inSample(plan.sample?.id, workflowPath(id)),
    sources: sourcesOf(fields.source, [...at, "source"]),
    inputs: [...new Set(words.flatMap((word) => inputsNamed(plan, word)))],
  };
}

function inputsNamed(plan: Plan, { placeholder }: Pick<Word, "placeholder">): string[] {
  if (placeholder?.kind === "binding") return boundInputs(plan, placeholder.name);
  return placeholder?.kind === "input" ? [placeholder.name] : [];
}

function wordOf(plan: Plan, text: string, base: JsonPath, field: WorkflowWord["field"], path: JsonPath): WorkflowWord {
  const [token, ending] = splitEnding(text);
  const placeholder = placeholderIn(token);
  const files = inputsNamed(plan, { placeholder }).flatMap((input) => {
    const pin = own(plan.inputs, input);
    const describe = (path: string, ...at: JsonPath) => ({
      id: fileId(["inputs", input, ...at]),
      input,
      name: basename(path),
    });
    if (!ending) return pin ? [describe(pin.path)] : [];
    const sidecars = (pin?.sidecars ?? []).map(({ path }, index) => describe(path, "sidecars", index));
    return sidecars.filter(({ name }) => name.endsWith(ending));
  });
  return {
    text,
    at: [...base, field, ...path],
    field,
    key: String(path[0]),
    joined: false,
    placeholder,
    ending,
    files,
  };
}

function sourcesOf(source: WorkflowFields["source"], at: JsonPath): PlanFile[] {
  if ("bundle" in source) return [];
  if (isSlot(source)) return [planFile("wdl", formatPath(at), at, source)];
  const pins = [
    { ...source, place: at },
    ...(source.imports ?? []).map((pin, index) => ({ ...pin, place: [...at, "imports", index] })),
  ];
  return pins.map(({ path, sha256, place }) => ({
    ...planFile("wdl", formatPath(place), place, { path, root: source.root }),
    sha256,
  }));
}

/** The workflow's inputs with every placeholder filled in. `place` gives the path of each file. */
export function fillInputs(
  { id, sample, words, fields }: PlanWorkflow,
  place: (file: WorkflowWord["files"][number]) => string,
): Record<string, unknown> {
  const inputs = mapJson(fields.inputs ?? {}, (value) => {
    const word = words.find(({ text }) => text === value);
    const [file] = word?.files ?? [];
    return file ? place(file) : own({ id, sample }, word?.placeholder?.name ?? "");
  });
  return inputs as Record<string, unknown>;
}
