import { existsSync } from "node:fs";
import { distinctBy } from "../../core/groups.ts";
import { fail, failIfAny } from "../../core/problems.ts";
import { own, quote, some } from "../../core/text.ts";
import { PINNED_IMAGE } from "../../isolation/image-names.ts";
import { problem } from "../codes.ts";
import type { SampleComparator } from "../comparators/comparator.ts";
import { commandsOf, workflowsOf } from "../comparators/index.ts";
import { type ToolCommand, toolsOf } from "../plan/commands.ts";
import { filesOfTool, type InputFile, type PlanFile } from "../plan/files.ts";
import { placed } from "../plan/read.ts";
import { inputFiles, type ResolvedPlan } from "../plan/resolve.ts";
import type { Finding } from "../plan/rules/finding.ts";
import { isSlot } from "../plan/tool-schema.ts";
import type { PlanWorkflow } from "../plan/workflows.ts";
import { hostPath, imageOf, type Locations, runtimeLocations } from "./locations.ts";

/** The part of a plan that one invocation works on. It reads no other file, and starts no other tool. */
export interface Selection {
  files: PlanFile[];
  comparators: SampleComparator[];
  commands: ToolCommand[];
  workflows: PlanWorkflow[];
}

/** Adds to some inputs' files all that the comparators and the evaluators bring with them. */
export function select(
  inputs: readonly PlanFile[],
  comparators: SampleComparator[] = [],
  evaluators: readonly ToolCommand[] = [],
): Selection {
  const commands = [...commandsOf(comparators), ...evaluators];
  const files = [...inputs, ...comparators.flatMap(({ files }) => files), ...toolsOf(commands).flatMap(filesOfTool)];
  return { files: distinctBy(files, ({ id }) => id), comparators, commands, workflows: workflowsOf(comparators) };
}

export function selectAll(plan: ResolvedPlan): Selection {
  return select(inputFiles(plan), plan.comparators, plan.evaluators);
}

/** The whole plan, with a sealed input as its ciphertext unless its plaintext is at one of the `locations`. */
export function selectAtHand(plan: ResolvedPlan, locations?: Locations): Selection {
  const isAway = ([{ sealed, source }]: [InputFile, ...InputFile[]]) =>
    sealed && !(locations && existsSync(hostPath(plan.file, locations, source) ?? ""));
  const inputs = [...plan.inputs.values()];
  const ciphertexts = ciphertextsOf(inputs.filter(isAway).flat());
  return select(
    [...inputs.filter((files) => !isAway(files)).flat(), ...ciphertexts],
    plan.comparators,
    plan.evaluators,
  );
}

export function ciphertextsOf(files: readonly PlanFile[]): PlanFile[] {
  return files.flatMap(({ sealed }) => sealed ?? []);
}

/** What the comparators use, or the one named, for every sample or for the one named with it. The truth is never among it. */
export function selectComparators(plan: ResolvedPlan, only?: string): Selection {
  const comparators = plan.comparators.filter(({ declared, key }) => [undefined, declared.id, key].includes(only));
  if (comparators.length === 0) {
    const ids = plan.comparators.map(({ key }) => key);
    const hint = `The plan has ${some(ids, 10)}.`;
    fail(problem("comparator_unknown", `No comparator is named ${quote(only ?? "")}.`, { hint }));
  }
  const inputs = [
    ...[...commandsOf(comparators), ...workflowsOf(comparators)].flatMap(({ inputs }) => inputs),
    ...comparators.flatMap(({ callsetInputs }) => callsetInputs),
    // Callsets are held to the reference before they are frozen.
    ...(plan.builtin ? [plan.reference] : []),
  ];
  return select(inputFiles(plan, inputs), comparators);
}

/** Every file, runtime folder and image of a selection that may lie under a root or be a slot. */
function sourcesOf({ files, commands }: Pick<Selection, "files" | "commands">): Pick<PlanFile, "source" | "at">[] {
  const tools = toolsOf(commands);
  return [
    ...files,
    ...tools.flatMap(({ tool, at }) =>
      runtimeLocations(tool).map((source) => ({ source, at: [...at, "runtime_dirs"] })),
    ),
    ...tools.flatMap(({ tool, at }) => (isSlot(tool.image) ? [{ source: tool.image, at: [...at, "image"] }] : [])),
  ];
}

export function slotsOf(selection: Selection): string[] {
  return [...new Set(sourcesOf(selection).flatMap(({ source }) => (isSlot(source) ? [source.slot] : [])))];
}

/** Of slots that were filled for several plans at once, those of this one. */
export function ownSlots(plan: ResolvedPlan, filled: Locations["slot"]): Record<string, string> {
  const slots = slotsOf(selectAll(plan));
  return Object.fromEntries(Object.entries(filled).filter(([name]) => slots.includes(name)));
}

/** Stops unless every root and slot that the selection uses is given, and no slot is misspelt. */
export function requireLocations(
  plan: ResolvedPlan,
  selection: Pick<Selection, "files" | "commands">,
  locations: Locations,
  { slots = true } = {},
): void {
  const unset = sourcesOf(selection).flatMap(({ source, at }): Finding[] => {
    const [kind, name, value] = isSlot(source)
      ? (["slot", source.slot, "VALUE"] as const)
      : (["root", source.root, "DIR"] as const);
    if (!name || own(locations[kind], name) || (kind === "slot" && !slots)) return [];
    const hint = `Add --${kind} ${name}=${value}.`;
    return [[at, problem(`${kind}_unset`, `The ${kind} ${quote(name)} is not set.`, { hint })]];
  });
  const tags = toolsOf(selection.commands).flatMap(({ tool, at }): Finding[] => {
    const image = isSlot(tool.image) && imageOf(tool, locations);
    if (!image || PINNED_IMAGE.test(image)) return [];
    const hint = "Give its ID, which `docker build --quiet` prints, or a digest reference.";
    return [
      [[...at, "image"], problem("slot_invalid", `The image ${quote(image)} is a tag, which can move.`, { hint })],
    ];
  });
  const known = slotsOf(selectAll(plan));
  const hint = `The plan has ${known.length > 0 ? `the slots ${some(known)}` : "no slot"}.`;
  failIfAny([
    ...placed([...new Map(unset.toReversed().map((it) => [it[1].message, it])).values(), ...tags], plan.locate),
    ...Object.keys(locations.slot)
      .filter((name) => !known.includes(name))
      .map((name) => problem("slot_unknown", `No slot is named ${quote(name)}.`, { file: plan.file, hint })),
  ]);
}
