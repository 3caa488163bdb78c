import type { Comparator } from "../../comparison/comparators/comparator.ts";
import { boundInputs } from "../../comparison/plan/bindings.ts";
import type { Plan } from "../../comparison/plan/schema.ts";
import { commandFields } from "../../comparison/plan/tool-schema.ts";
import { canonicalJson } from "../../core/digest.ts";
import { own, quote } from "../../core/text.ts";

/** How a comparator runs, and its labels. Any other field is fixed, so a new one is too until it is listed here. */
const FREE_FIELDS = [...Object.keys(commandFields), "declared_engine", "producer"];
/** These are fixed in part, as a comparator's `origin`, `parts` and `given`. */
const SUMMARISED_FIELDS = ["mode", "callset", "callset_input", "analysis_inputs", "workflow"];
/** Likewise inside `workflow`. Its text and its parameters are free; the files in `inputs` and `files` are `given`. */
const FREE_WORKFLOW_FIELDS = ["source", "copy_inputs", "inputs", "files", "callset"];

/** All of a comparator that decides what is scored, and how. */
export interface FixedComparator {
  origin: Comparator["origin"];
  /** The output roles or the slot that form the callset. A file may be replaced, so it has no name here. */
  parts: string[];
  /** The data that it is tested on. The reference and the regions are every caller's to use. */
  given: string[];
  fields: Record<string, unknown>;
}

export function fixedComparator(
  plan: Plan,
  { declared, origin, parts, analysisInputs, workflows }: Comparator,
): FixedComparator {
  const bound = Object.keys(plan.bindings).flatMap((role) => boundInputs(plan, role));
  return {
    origin,
    parts: origin === "file" ? parts.map(() => "file") : parts.toSorted(),
    given: analysisInputs.filter((id) => !bound.includes(id)).sort(),
    fields: Object.fromEntries([
      ...fieldsBesides(declared, [...FREE_FIELDS, ...SUMMARISED_FIELDS]),
      ...workflows.flatMap(({ fields }) => fieldsBesides(fields, FREE_WORKFLOW_FIELDS)),
    ]),
  };
}

function fieldsBesides(holder: object, names: readonly string[]): [string, unknown][] {
  return Object.entries(holder).filter(([field]) => !names.includes(field));
}

/** Each completes "This pull request …". `was` is absent for a new comparator, and `is` for one that is dropped. */
export function comparatorChanges(id: string, was?: FixedComparator, is?: FixedComparator): string[] {
  const name = `the comparator ${quote(id)}`;
  if (!is) return [`drops ${name}`];
  const handedIn =
    is.origin !== "execute" && is.origin !== was?.origin && !(is.origin === "slot" && was?.origin === "file");
  if (handedIn) return [`makes ${name} newly precomputed`];
  if (!was) return [];
  const sameOrigin = was.origin === is.origin;
  const sameParts = sameOrigin ? String(was.parts) === String(is.parts) : was.parts.length === is.parts.length;
  const gained = sameOrigin ? is.given.filter((input) => !was.given.includes(input)) : [];
  return [
    ...differingKeys(was.fields, is.fields).map((field) => `changes the \`${field}\` of ${name}`),
    ...(sameParts ? [] : [`changes which files form the callset of ${name}`]),
    ...gained.map((input) => `gives ${name} another input, ${quote(input)}`),
  ];
}

export function differingKeys<Value>(a: Record<string, Value>, b: Record<string, Value>): string[] {
  return Object.keys({ ...a, ...b }).filter((key) => canonicalJson([own(a, key)]) !== canonicalJson([own(b, key)]));
}
