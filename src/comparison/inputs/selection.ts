import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { formatPath, type JsonPath } from "../../core/json.ts";
import { fail, failIfAny } from "../../core/problems.ts";
import { own, quote, some } from "../../core/text.ts";
import { PINNED_IMAGE } from "../../isolation/image-names.ts";
import { problem } from "../codes.ts";
import { allJobs, callerJobs, callsetInputs, type Job, jobInputs, toolsOf } from "../plan/commands.ts";
import { type PlanDocument, placed } from "../plan/read.ts";
import type { Finding } from "../plan/rules/finding.ts";
import type { Comparator, Plan, Sealable } from "../plan/schema.ts";
import { isSlot, type Location, type Slot, type Tool } from "../plan/tool-schema.ts";

/** The part of a plan that one invocation runs. It reads no other file. */
export interface Scope {
  inputs: string[];
  /** Inputs that are read as ciphertext. */
  sealed?: string[];
  comparators: Comparator[];
  jobs: Job[];
}

/** What differs between machines, and so stays out of the plan. */
export interface Site {
  root: Readonly<Record<string, string>>;
  slot: Readonly<Record<string, string>>;
  /** Where a lockbox has decrypted files to, by the object that pins them in the plan. */
  opened?: ReadonlyMap<Need["file"], string>;
}

/** A file that a scope reads. `file` is the very object in the plan. */
export interface Need {
  file: (Location & { sha256?: string }) | Slot;
  kind: "input" | "sidecar" | "executable" | "artifact" | "callset" | "sealed";
  /** Names it in messages, with no host path. */
  label: string;
  /** The input that it is, or lies beside. */
  input?: string;
  /** The root of that input, which a sidecar shares unless it names its own. */
  root?: string;
  at: JsonPath;
}

export function wholeScope(plan: Plan): Scope {
  return { inputs: Object.keys(plan.inputs), comparators: plan.comparators, jobs: allJobs(plan) };
}

/** The whole plan, with a sealed input as its ciphertext unless `site` has the plaintext. */
export function scopeAtHand({ file, value: plan }: PlanDocument, site?: Site): Scope {
  const scope = wholeScope(plan);
  const away = Object.entries(plan.inputs).filter(
    ([, input]) => input.sealed && !(site && existsSync(hostPath(file, site, { file: input }) ?? "")),
  );
  const sealed = away.map(([id]) => id);
  return { ...scope, inputs: scope.inputs.filter((id) => !sealed.includes(id)), sealed };
}

/** What the callers need, or the one named. The truth is never among it. */
export function callerScope(plan: Plan, only?: string): Scope {
  const comparators = plan.comparators.filter(({ id }) => only === undefined || id === only);
  if (comparators.length === 0) {
    const hint = `The plan has ${some(
      plan.comparators.map(({ id }) => id),
      10,
    )}.`;
    fail(problem("comparator_unknown", `No comparator is named ${quote(only ?? "")}.`, { hint }));
  }
  const jobs = callerJobs(plan, comparators);
  const inputs = [...jobs.flatMap((job) => jobInputs(plan, job)), ...comparators.flatMap(callsetInputs)];
  // Callsets are held to the reference before they are frozen.
  if ("builtin" in plan.evaluation) inputs.push(plan.bindings.reference_fasta);
  return { inputs: [...new Set(inputs)], comparators, jobs };
}

export function needsOf(plan: Plan, { inputs, sealed = [], comparators, jobs }: Scope): Need[] {
  const callsets = comparators.flatMap((it): Need[] => {
    if (it.mode !== "precomputed" || !isSlot(it.callset_input)) return [];
    const at = ["comparators", plan.comparators.indexOf(it), "callset_input"];
    return [{ file: it.callset_input, kind: "callset", label: `The callset of ${quote(it.id)}`, at }];
  });
  const tools = jobs.flatMap(toolsOf).flatMap(({ tool, at }) => toolNeeds(tool, at));
  const ciphertexts = sealed.flatMap((id) => inputNeeds(plan, id)).flatMap((need) => sealedNeed(need) ?? []);
  return [...inputs.flatMap((id) => inputNeeds(plan, id)), ...ciphertexts, ...callsets, ...tools];
}

/** The ciphertext of an input or a sidecar. */
export function sealedNeed(need: Need): Need | undefined {
  const file = (need.file as Sealable).sealed;
  return file && { ...need, file, kind: "sealed", label: `${need.label}, sealed`, at: [...need.at, "sealed"] };
}

/** An input, then its sidecars. */
export function inputNeeds(plan: Plan, id: string): Need[] {
  const input = own(plan.inputs, id);
  if (!input) return [];
  const sidecars = (input.sidecars ?? []).map(
    (file, index): Need => ({
      file,
      kind: "sidecar",
      label: `Sidecar ${quote(file.path)}`,
      input: id,
      root: input.root,
      at: ["inputs", id, "sidecars", index],
    }),
  );
  return [{ file: input, kind: "input", label: `Input ${quote(id)}`, input: id, at: ["inputs", id] }, ...sidecars];
}

function toolNeeds({ image, executable, artifacts = {} }: Tool, at: JsonPath): Need[] {
  const need = (file: Need["file"], kind: Need["kind"], path: JsonPath): Need => ({
    file,
    kind,
    label: formatPath(path),
    at: path,
  });
  return [
    ...(image ? [] : [need(executable, "executable", [...at, "executable"])]),
    ...Object.entries(artifacts).map(([name, file]) => need(file, "artifact", [...at, "artifacts", name])),
  ];
}

export function runtimeLocations(tool: Tool): Location[] {
  return (tool.runtime_dirs ?? []).map((folder) => (typeof folder === "string" ? { path: folder } : folder));
}

/** The absolute path of a file on this machine, links unresolved. Undefined while its root or slot is not given. */
export function hostPath(
  planFile: string,
  site: Site,
  { file, root }: Pick<Need, "file" | "root">,
): string | undefined {
  if (site.opened?.has(file)) return site.opened.get(file);
  const name = isSlot(file) ? undefined : (file.root ?? root);
  const base = isSlot(file) ? own(site.slot, file.slot) : name ? own(site.root, name) : dirname(planFile);
  return base ? resolve(base, isSlot(file) ? "" : file.path) : undefined;
}

export function imageOf({ image }: Tool, site: Site): string | undefined {
  return isSlot(image) ? own(site.slot, image.slot) : image;
}

export function slotsOf(plan: Plan, scope: Scope = wholeScope(plan)): string[] {
  const holders = [
    ...needsOf(plan, scope).map(({ file }) => file),
    ...scope.jobs.flatMap(toolsOf).map(({ tool }) => tool.image),
  ];
  return [...new Set(holders.filter(isSlot).map(({ slot }) => slot))];
}

/** Stops unless every root and slot that the scope uses is given, and no slot is misspelt. */
export function requireSite(plan: PlanDocument, scope: Scope, site: Site, { slots = true } = {}): void {
  const tools = scope.jobs.flatMap(toolsOf);
  const uses = [
    ...needsOf(plan.value, scope),
    ...tools.flatMap(({ tool, at }) => runtimeLocations(tool).map((file) => ({ file, at: [...at, "runtime_dirs"] }))),
    ...tools.flatMap(({ tool, at }) => (isSlot(tool.image) ? [{ file: tool.image, at: [...at, "image"] }] : [])),
  ];
  const unset = uses.flatMap(({ file, at }): Finding[] => {
    const [kind, name, value] = isSlot(file)
      ? (["slot", file.slot, "VALUE"] as const)
      : (["root", file.root, "DIR"] as const);
    if (!name || own(site[kind], name) || (kind === "slot" && !slots)) return [];
    return [
      [
        at,
        problem(`${kind}_unset`, `The ${kind} ${quote(name)} is not set.`, { hint: `Add --${kind} ${name}=${value}.` }),
      ],
    ];
  });
  const tags = tools.flatMap(({ tool, at }): Finding[] => {
    const image = isSlot(tool.image) && imageOf(tool, site);
    if (!image || PINNED_IMAGE.test(image)) return [];
    const hint = "Give its ID, which `docker build --quiet` prints, or a digest reference.";
    return [
      [[...at, "image"], problem("slot_invalid", `The image ${quote(image)} is a tag, which can move.`, { hint })],
    ];
  });
  const known = slotsOf(plan.value);
  const hint = `The plan has ${known.length > 0 ? `the slots ${some(known)}` : "no slot"}.`;
  failIfAny([
    ...placed([...new Map(unset.toReversed().map((it) => [it[1].message, it])).values(), ...tags], plan.locate),
    ...Object.keys(site.slot)
      .filter((name) => !known.includes(name))
      .map((name) => problem("slot_unknown", `No slot is named ${quote(name)}.`, { file: plan.file, hint })),
  ]);
}
