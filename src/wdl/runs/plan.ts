import type { Sha256 } from "../../core/digest.ts";
import type { Host } from "../../core/host.ts";
import { GiB, MiB } from "../../core/limits.ts";
import { fail, failIfAny, gather, type Problem } from "../../core/problems.ts";
import { compareText, formatBytes, quote, some } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import type { SandboxChoice } from "../../execution/executor.ts";
import { confines } from "../../isolation/drivers/names.ts";
import type { Bundle } from "../bundles/bundle.ts";
import { resolveBundle } from "../bundles/resolve.ts";
import type { BoundImages } from "../engine/images.ts";
import { mappedBytes } from "../engine/mapped-files.ts";
import type { PrivateRoot } from "../private-root.ts";
import type { Budgets, Settings } from "../settings.ts";
import type { Runner } from "../source/bridge/installation.ts";
import type { Miniwdl } from "../source/bridge/miniwdl.ts";
import { type Description, describeSource } from "../source/describe.ts";
import { bindInputs, type InputsDocument, listMaps, readInputs } from "../source/inputs.ts";
import { bundleSource } from "../source/source.ts";
import { type MappedFile, mappedAmong, urlPins } from "../source/urls.ts";
import { allowedImages, requireAllowlisted, requireExecutionOn } from "./authority.ts";
import { problem } from "./codes.ts";
import { openRunsRoot } from "./history.ts";
import { type LocatedInputs, locateInputs } from "./input-files.ts";
import type { RunPlan } from "./plan-schema.ts";

/** Wide enough for whole genomes: they stop a runaway, and a site that wants less says so. */
export const RUN_BUDGETS: Budgets = {
  cpus: 64,
  memory_bytes: 256 * GiB,
  processes: 4096,
  task_seconds: 24 * 3600,
  wall_seconds: 72 * 3600,
  log_bytes: 64 * MiB,
  tasks: 10_000,
  artifacts: 50_000,
  artifact_bytes: 1024 * GiB,
  output_bytes: 2048 * GiB,
  input_bytes: 1024 * GiB,
};

export interface RunRequest extends SandboxChoice {
  bundle: string;
  inputs: string;
  disclose: readonly string[];
  bind?: RunPlan["bind"];
}

/** What the settings permit, established before miniwdl sees any WDL. */
export interface Admission {
  request: RunRequest;
  settings: Settings;
  root: PrivateRoot;
  inputRoots: string[];
  bundle: Bundle;
  document: InputsDocument;
}

/** A plan, short of the inputs' contents. */
export interface Survey extends Admission, Omit<LocatedInputs, "problems"> {
  description: Description;
  runner: Runner;
  budgets: Budgets;
  images: BoundImages;
  mapped: MappedFile[];
  inputBytes: number;
}

export function admit(host: Host, settings: Settings, request: RunRequest): Admission {
  if (!confines(request.isolation))
    fail(problem("isolation_required", "An approved run always has a sandbox.", { hint: "Leave out --isolation." }));
  const inputRoots = requireExecutionOn(settings);
  const bundle = resolveBundle(host, settings, request.bundle);
  requireAllowlisted(settings, bundle);
  return { request, settings, inputRoots, bundle, document: readInputs(request.inputs), root: openRunsRoot(settings) };
}

/** Holds the inputs against the workflow, the roots and the budgets, and reports every problem at once. */
export async function survey(miniwdl: Miniwdl, admission: Admission): Promise<Survey> {
  const { settings, bundle, document, inputRoots, request } = admission;
  const [description, runner] = await gather([
    describeSource(miniwdl, bundleSource(bundle), { inputs: document.value, mapped: Object.keys(settings.files) }),
    miniwdl.runner(),
  ]);
  const budgets = { ...RUN_BUDGETS, ...settings.budgets };
  const mapped = mappedAmong(settings.files, description.mapped);
  const declared = bindInputs(document, description);
  const { problems, ...located } = locateInputs(document, declared.bound, inputRoots, mapped);
  const allowed = allowedImages(requireAllowlisted(settings, bundle), settings, description.images);
  const inputBytes = located.files.reduce((sum, { identity }) => sum + identity.size, mappedBytes(mapped));
  const excess = `The inputs come to ${formatBytes(inputBytes)}; the budget is ${formatBytes(budgets.input_bytes)}.`;
  failIfAny([
    ...declared.problems,
    ...problems,
    ...allowed.problems,
    ...unknownOutputs(description, [...request.disclose, ...Object.keys(bundle.manifest.summaries ?? {})]),
    ...(inputBytes > budgets.input_bytes
      ? [problem("inputs_too_large", excess, { hint: "Split the run, or raise `budgets.input_bytes`." })]
      : []),
  ]);
  return { ...admission, ...located, description, runner, budgets, images: allowed.images, mapped, inputBytes };
}

/** With `hashes`, the plan binds the inputs' contents; without, their file facts. */
export function planOf(found: Survey, hashes?: readonly Sha256[]): RunPlan {
  return {
    schema: "benchlock.wdl-plan.v2",
    benchlock_version: VERSION,
    bind: hashes ? "content" : "stat",
    bundle: { name: found.bundle.name, digest: found.bundle.digest },
    workflow: found.description.name,
    inputs: Object.fromEntries(found.staged.map(({ name, shape, value }) => [name, listMaps(shape, value)])),
    files: found.files.map(({ real, identity: { size, ...stat }, ...file }, index) => ({
      ...file,
      size,
      ...(hashes ? { sha256: hashes[index] } : { stat }),
    })),
    urls: urlPins(found.mapped),
    folders: found.folders.length > 0 ? found.folders : undefined,
    images: Object.entries(found.images.map)
      .map(([named, runs]) => ({ named, runs, remapped: named !== runs }))
      .sort((a, b) => compareText(a.named, b.named)),
    default_image: found.images.default ?? undefined,
    runner: found.runner.identity,
    budgets: found.budgets,
    profile: found.request.profile,
    disclose: [...new Set(found.request.disclose)].sort(compareText),
  };
}

function unknownOutputs({ name, outputs }: Description, wanted: readonly string[]): Problem[] {
  const names = outputs.map((output) => output.name);
  const hint = `Its outputs are ${some(names, 12) || "none"}.`;
  return wanted
    .filter((output) => !names.includes(output))
    .map((output) => problem("output_unknown", `${name} has no output ${quote(output)}.`, { hint }));
}
