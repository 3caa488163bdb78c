import { existsSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import type { Sha256 } from "../core/digest.ts";
import { canonicalJson } from "../core/digest.ts";
import { formatDocument } from "../core/document.ts";
import type { Host } from "../core/host.ts";
import type { JsonPath } from "../core/json.ts";
import { failIfAny } from "../core/problems.ts";
import { removeTree } from "../core/tree.ts";
import type { Sandbox } from "../execution/executor.ts";
import { unpinnedSidecars } from "../files/sidecars.ts";
import type { Locations } from "./inputs/locations.ts";
import { hostPath, requiredPath } from "./inputs/locations.ts";
import { PinnedInputs } from "./inputs/pinned-inputs.ts";
import { pinProblems, readFiles, requireParsed } from "./inputs/read.ts";
import { contigMismatches } from "./inputs/regions.ts";
import { requireLocations, selectAll, selectAtHand } from "./inputs/selection.ts";
import { toolsOf } from "./plan/commands.ts";
import type { PlanFile } from "./plan/files.ts";
import type { PlanDocument } from "./plan/read.ts";
import { parsePlan, placed } from "./plan/read.ts";
import type { ResolvedPlan } from "./plan/resolve.ts";
import { resolvePlan } from "./plan/resolve.ts";
import { planFindings } from "./plan/rules/index.ts";
import { isSlot } from "./plan/tool-schema.ts";
import type { SandboxChoice, Workspace } from "./run/run.ts";
import { sandboxRequest } from "./run/run.ts";
import { hiddenPaths } from "./tools/hidden.ts";
import { discoverRuntime } from "./tools/runtime-discovery.ts";
import { readVersions, versionMismatches } from "./tools/versions.ts";

export interface PinOptions extends Locations, SandboxChoice {
  /** Replace pins that no longer hold. Without it, they are problems. */
  update: boolean;
}

/** Sets a field of the plan in memory. A value for which `isSet` holds is replaced only with `update`. */
type Fill = (at: JsonPath, value: unknown, isSet?: (written: unknown) => boolean) => void;

/** Fills in an unpinned plan's value, and returns the places that changed. Nothing is written. */
export async function pinPlan(host: Host, document: PlanDocument, options: PinOptions): Promise<JsonPath[]> {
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
  const { comparators, commands } = selectAll(plan);
  requireLocations(plan, { files: pinnableFiles(plan, options), comparators, commands }, options, { slots: false });
  // A slot's tool changes with every build, so it has no version to pin.
  const tools = toolsOf(commands).filter(({ tool }) => !isSlot(tool.image) && !isSlot(tool.executable));
  const request = sandboxRequest(plan, tools, options);
  const work = realpathSync(mkdtempSync(join(tmpdir(), "benchlock-pin-")));
  let sandbox: Sandbox | undefined;
  try {
    // The sandbox opens before the long read.
    sandbox =
      request && (await (await import("../execution/sandbox.ts")).openSandbox(host, { ...request, workFolder: work }));
    addNeighbours(plan, options, fill);
    const workspace = { host, plan: resolvePlan(document), locations: options, work };
    const pinned = await fillHashes(workspace, fill);
    const hidden = sandbox ? await hiddenPaths(workspace, sandbox, commands) : [];
    const versions = await readVersions(workspace, { pinned, sandbox, hidden }, tools, (log) =>
      join(work, basename(log)),
    );
    for (const { use, text } of versions) fill([...use.at, "expected_version"], text, Boolean);
    failIfAny(versions.flatMap((version) => versionMismatches(plan, version)));
    parsePlan(formatDocument(document.value), document.file);
    return changed;
  } finally {
    await Promise.resolve(sandbox?.close()).finally(() => removeTree(work));
  }
}

/** The indexes beside each input, and the folders that each host tool needs. */
function addNeighbours(plan: ResolvedPlan, locations: Locations, fill: Fill): void {
  for (const [id, input] of Object.entries(plan.value.inputs)) {
    const onHost = hostPath(plan.file, locations, input);
    const found = onHost ? unpinnedSidecars(input, onHost).map((path) => ({ path })) : [];
    if (found.length > 0) fill(["inputs", id, "sidecars"], [...(input.sidecars ?? []), ...found]);
  }
  for (const { tool, at } of toolsOf(selectAll(plan).commands)) {
    const { executable } = tool;
    if (tool.image || tool.runtime_dirs || isSlot(executable)) continue;
    const base = requiredPath(plan.file, locations, { ...executable, path: "." });
    const program = requiredPath(plan.file, locations, executable);
    const folders = existsSync(program) ? discoverRuntime(program, realpathSync(dirname(plan.file))) : [];
    const written = folders.map((folder) => {
      const path = relative(base, folder);
      if (isAbsolute(executable.path) || !program.startsWith(dirname(folder))) return folder;
      return executable.root ? { root: executable.root, path: path || "." } : path;
    });
    if (written.length > 0) fill([...at, "runtime_dirs"], written);
  }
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
  failIfAny([...contigMismatches(plan, contigs), ...placed(findings, plan.locate)]);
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
