import { mkdtempSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { canonicalJson, type Sha256 } from "../core/digest.ts";
import { formatDocument } from "../core/document.ts";
import type { Host } from "../core/host.ts";
import type { JsonPath } from "../core/json.ts";
import { failIfAny } from "../core/problems.ts";
import { removeTree } from "../core/tree.ts";
import type { Sandbox } from "../execution/executor.ts";
import { workParentFor } from "../execution/names.ts";
import { hostPath, type Locations } from "./inputs/locations.ts";
import { PinnedInputs } from "./inputs/pinned-inputs.ts";
import { pinProblems, readFiles, requireParsed } from "./inputs/read.ts";
import { contigMismatches } from "./inputs/regions.ts";
import { requireLocations, selectAll, selectAtHand } from "./inputs/selection.ts";
import { strataMismatches } from "./inputs/strata.ts";
import { addListedBeds, addNeighbours, type Fill, findPrograms } from "./pin-discovery.ts";
import { toolsOf } from "./plan/commands.ts";
import type { PlanFile } from "./plan/files.ts";
import { type PlanDocument, parsePlan, placed } from "./plan/read.ts";
import { type ResolvedPlan, resolvePlan } from "./plan/resolve.ts";
import { planFindings } from "./plan/rules/index.ts";
import { isSlot } from "./plan/tool-schema.ts";
import { type SandboxOptions, sandboxRequest, type Workspace } from "./run/run.ts";
import { hiddenPaths } from "./tools/hidden.ts";
import { readVersions, versionMismatches } from "./tools/versions.ts";

export interface PinOptions extends Locations, SandboxOptions {
  /** Replace pins that no longer hold. Without it, they are problems. */
  update: boolean;
}

export interface Pinning {
  /** The places that were filled in. */
  changed: JsonPath[];
  pinned: PinnedInputs;
}

/** Fills in an unpinned plan's value. Nothing is written. */
export async function pinPlan(host: Host, document: PlanDocument, options: PinOptions): Promise<Pinning> {
  const changed: JsonPath[] = [];
  const fill: Fill = (at, value, isSet) => {
    const holder = at.slice(0, -1).reduce<object>((parent, key) => Reflect.get(parent, key), document.value);
    const [field = ""] = at.slice(-1);
    const written: unknown = Reflect.get(holder, field);
    if ((isSet?.(written) && !options.update) || canonicalJson([written]) === canonicalJson([value])) return;
    Reflect.set(holder, field, value);
    changed.push(at);
  };
  const plan = resolvePlan(document);
  const { commands } = selectAll(plan);
  requireLocations(plan, { files: pinnableFiles(plan, options), commands }, options, { slots: false });
  // A slot's tool changes with every build, so it has no version to pin.
  const tools = toolsOf(commands).filter(({ tool }) => !isSlot(tool.image) && !isSlot(tool.executable));
  const request = sandboxRequest(plan, tools, options);
  const work = realpathSync(mkdtempSync(join(workParentFor(options.executor), "benchlock-pin-")));
  let sandbox: Sandbox | undefined;
  try {
    // The sandbox opens before the long read.
    sandbox =
      request && (await (await import("../execution/sandbox.ts")).openSandbox(host, { ...request, workFolder: work }));
    findPrograms(host, plan, fill);
    addNeighbours(plan, options, fill);
    await addListedBeds(plan, options, fill);
    const current = () => ({ host, plan: resolvePlan(document), locations: options, work });
    await addWorkflowFiles(current(), fill);
    const workspace = current();
    const pinned = await fillHashes(workspace, fill);
    const hidden = sandbox ? await hiddenPaths(workspace, sandbox, commands) : [];
    const versions = await readVersions(workspace, { pinned, sandbox, hidden }, tools, (log) =>
      join(work, basename(log)),
    );
    for (const { use, text } of versions) fill([...use.at, "expected_version"], text, Boolean);
    failIfAny(versions.flatMap((version) => versionMismatches(plan, version)));
    parsePlan(formatDocument(document.value), document.file);
    return { changed, pinned };
  } finally {
    await Promise.resolve(sandbox?.close()).finally(() => removeTree(work));
  }
}

/** A slot that is not filled has no text to look at. */
async function addWorkflowFiles(workspace: Workspace, fill: Fill): Promise<void> {
  const { plan, locations } = workspace;
  const atHand = selectAll(plan).workflows.filter(({ sources }) =>
    sources.every(({ source }) => hostPath(plan.file, locations, source)),
  );
  if (atHand.length === 0) return;
  await (await import("./workflows/pin.ts")).pinWorkflows(workspace, atHand, fill);
  // The copy of a URL is a new input, which can have indexes too.
  addNeighbours(plan, locations, fill);
}

async function fillHashes(workspace: Workspace, fill: Fill): Promise<PinnedInputs> {
  const { plan, locations } = workspace;
  const files = pinnableFiles(plan, locations);
  const read = await readFiles(workspace, files);
  const pinned = new PinnedInputs(read.files);
  const hashes = files.flatMap(({ id, at }) => {
    const sha256 = read.files.get(id)?.hashed.sha256;
    return sha256 ? [{ at: [...at, "sha256"], sha256 }] : [];
  });
  for (const { at, sha256 } of [...hashes, ...plan.comparators.flatMap(({ derivedPins }) => derivedPins)])
    fill(at, sha256, (written) => isOtherHash(written, sha256));
  failIfAny([...read.problems, ...pinProblems(plan, pinnableFiles(resolvePlan(plan), locations), pinned)]);
  requireParsed(pinned);
  const contigs = pinned.contigs(plan.reference);
  fill(["reference_contigs"], Object.fromEntries(contigs), (written) => Object.keys(written ?? {}).length > 0);
  // Only now can a copy of the truth be told by its hash, and no tool may start before that.
  const findings = planFindings(plan.value, () => true, true);
  failIfAny([...contigMismatches(plan, contigs), ...strataMismatches(plan, pinned), ...placed(findings, plan.locate)]);
  return pinned;
}

/** Only `seal` pins a ciphertext. */
function pinnableFiles(plan: ResolvedPlan, locations: Locations): PlanFile[] {
  return selectAtHand(plan, locations).files.filter(({ kind, source }) => kind !== "sealed" && !isSlot(source));
}

/** Another hash counts as a pin however it is spelt, as in capitals. The same one is only respelt. */
function isOtherHash(written: unknown, actual: Sha256): boolean {
  return (/[0-9a-f]{64}/.exec(String(written).toLowerCase())?.[0] ?? actual) !== actual;
}
