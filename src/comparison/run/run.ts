import type { Host } from "../../core/host.ts";
import { markPublic, type Problem } from "../../core/problems.ts";
import { Checkpoints } from "../../evidence/checkpoints.ts";
import type { EvidenceFolder } from "../../evidence/folder.ts";
import type { Disclosure } from "../../evidence/manifest.ts";
import { type Destination, type Recorded, Recorder, type SandboxClaims } from "../../evidence/recorder.ts";
import type { Sandbox, SandboxChoice } from "../../execution/executor.ts";
import { collectOutputs, type Output } from "../../files/collect.ts";
import { confines } from "../../isolation/drivers/names.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { imageOf, type Locations } from "../inputs/locations.ts";
import { requireLocations, type Selection } from "../inputs/selection.ts";
import { type ToolUse, toolsOf } from "../plan/commands.ts";
import type { PlanDocument } from "../plan/read.ts";
import type { ResolvedPlan } from "../plan/resolve.ts";
import type { LoadedWorkflow } from "../workflows/load.ts";
import { type Mode, manifestFields } from "./claims.ts";
import { emptyJournal, type Journal, type OutputRecord } from "./journal.ts";
import { inSample, LAYOUT } from "./layout.ts";

/** A plan on this machine. */
export interface Workspace {
  readonly host: Host;
  readonly plan: ResolvedPlan;
  readonly locations: Locations;
  /** A private folder. */
  readonly work: string;
}

/** A workspace that leaves evidence. Phases hand their results to one another, and only add to what is here. */
export interface Run extends Workspace {
  readonly evidence: EvidenceFolder;
  /** The sample of a study that is being worked on. Outputs and logs go to its folder. */
  readonly sample_id?: string;
  /** Of tools' outputs and logs. */
  readonly disclosure: Disclosure;
  /** Absent when no tool has to start. */
  readonly sandbox?: Sandbox;
  /** The selected ones. */
  readonly workflows: readonly LoadedWorkflow[];
  readonly checkpoints: Checkpoints;
  readonly journal: Journal;
  readonly warnings: Problem[];
  /** For one of several pieces of work that go side by side: it has stopped waiting for room. */
  onStart?(): void;
  /** What can be said of the sandbox so far. */
  claims(): SandboxClaims;
}

export interface SandboxOptions extends SandboxChoice {
  /** The operator's settings file. */
  config?: string;
}

export interface RunOptions extends Locations, SandboxOptions, Destination {
  /** Earlier evidence, whose finished steps are not run again. Without it, this run does not list its own. */
  reuse?: readonly string[];
}

export interface RunResult extends Recorded {
  warnings: Problem[];
}

/** Undefined when no tool has to start. */
export function sandboxRequest(
  plan: PlanDocument,
  tools: readonly ToolUse[],
  options: Locations & SandboxOptions,
  workflows: readonly LoadedWorkflow[] = [],
) {
  if (tools.length + workflows.length === 0) return undefined;
  const images = new Set([
    ...tools.flatMap(({ tool }) => imageOf(tool, options) ?? []),
    ...workflows.flatMap(({ images }) => Object.values(images.map)),
  ]);
  const { isolation, profile, executor, config } = options;
  const slurmSettings = () => loadSettings(config).slurm;
  return { isolation, profile, executor, slurmSettings, planDigest: plan.digest, images: [...images] };
}

/** Does `phases` in a new evidence folder, and writes its manifest whether they succeed or fail. */
export async function recordComparison(
  host: Host,
  plan: ResolvedPlan,
  { mode, selection, ...options }: RunOptions & { mode: Mode; selection: Selection },
  phases: (run: Run) => Promise<unknown>,
): Promise<RunResult & { claims: SandboxClaims }> {
  requireLocations(plan, selection, options);
  const workflows = await loadSelected(host, plan, selection, options);
  const recorder = new Recorder(host, options);
  const request = sandboxRequest(plan, toolsOf(selection.commands), options, workflows);
  const disclosure = plan.data === "public" ? "open" : "restricted";
  const { reuse } = options;
  const refusals = request && reuse ? await recorder.prepare(() => recorder.reuse(reuse, disclosure)) : [];
  const run: Run = {
    ...{ host, plan, locations: options, work: recorder.folder.work, evidence: recorder.folder, workflows },
    disclosure,
    sandbox: request && (await recorder.prepare(() => recorder.openSandbox(request))),
    checkpoints: new Checkpoints(host),
    journal: emptyJournal(),
    warnings: [...plan.warnings, ...refusals],
    claims: () => recorder.claims,
  };
  const { journal, checkpoints, warnings } = run;
  const { evidence, problems } = await recorder.record(
    async () => {
      run.evidence.write(LAYOUT.plan, plan.text, "open");
      await phases(run);
      return [];
    },
    ({ length }) =>
      manifestFields(plan, {
        mode,
        succeeded: length === 0,
        journal,
        checkpoints: checkpoints.taken,
        ...recorder.claims,
      }),
  );
  return {
    evidence,
    problems: plan.data === "public" ? markPublic(problems) : problems,
    warnings,
    claims: recorder.claims,
  };
}

async function loadSelected(host: Host, plan: ResolvedPlan, { workflows }: Selection, options: RunOptions) {
  if (workflows.length === 0) return [];
  const { loadWorkflows } = await import("../workflows/load.ts");
  return loadWorkflows({ host, plan, locations: options }, workflows, options.isolation);
}

/** In a sandbox the protected files were mounted read-only, so their metadata tells enough. With none, they are read again. */
export function checkpoint({ checkpoints, sandbox }: Run, after: string): Promise<void> {
  return checkpoints.check(after, sandbox && !confines(sandbox.driver) ? "sha256" : "stat");
}

/** Takes outputs into the evidence, and protects them from later steps. */
export async function keepOutputs(run: Run, outputs: (Output & { role: string })[]): Promise<OutputRecord[]> {
  const { root } = run.evidence;
  const placed = outputs.map((output) => ({ ...output, path: inSample(run.sample_id, output.path) }));
  const collected = await collectOutputs(run.host, root, placed);
  run.evidence.finished?.contents.remember(collected);
  run.checkpoints.protectOutputs(root, collected);
  for (const file of collected) run.evidence.record(file.path, file, run.disclosure);
  return collected.map(({ role, path, sha256, size }) => ({ role, path, sha256, size }));
}
