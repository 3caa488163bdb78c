import { boundInputs, callsetInputs, callsetRoles } from "../../comparison/plan/commands.ts";
import type { Comparator, Plan } from "../../comparison/plan/schema.ts";
import { commandFields, isSlot } from "../../comparison/plan/tool-schema.ts";
import { canonicalJson } from "../../core/digest.ts";
import { own, quote } from "../../core/text.ts";

/** How a comparator runs, and its labels. Any other field is fixed, so a new one is too until it is listed here. */
const FREE_FIELDS = [...Object.keys(commandFields), "declared_engine", "producer"];
/** These are fixed in part, as a comparator's `origin`, `parts` and `given`. */
const SUMMARISED_FIELDS = ["mode", "callset", "callset_input", "analysis_inputs"];

/** All of a comparator that decides what is scored, and how. */
export interface FixedComparator {
  origin: "execute" | "slot" | "file";
  /** The output roles or the slot that form the callset. A file may be replaced, so it has no name here. */
  parts: string[];
  /** The data that it is tested on. The reference and the regions are every caller's to use. */
  given: string[];
  fields: Record<string, unknown>;
}

export function fixedComparator(plan: Plan, comparator: Comparator): FixedComparator {
  const fields = Object.fromEntries(
    Object.entries(comparator).filter(([field]) => ![...FREE_FIELDS, ...SUMMARISED_FIELDS].includes(field)),
  );
  if (comparator.mode === "execute") {
    const bound = Object.keys(plan.bindings).flatMap((role) => boundInputs(plan, role));
    const given = comparator.analysis_inputs.filter((id) => !bound.includes(id)).sort();
    return { origin: "execute", parts: callsetRoles(comparator).toSorted(), given, fields };
  }
  return isSlot(comparator.callset_input)
    ? { origin: "slot", parts: [comparator.callset_input.slot], given: [], fields }
    : { origin: "file", parts: callsetInputs(comparator).map(() => "file"), given: [], fields };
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
