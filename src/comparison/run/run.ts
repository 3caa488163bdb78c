import { join } from "node:path";
import type { Host } from "../../core/host.ts";
import { markPublic, type Problem } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { Checkpoints } from "../../evidence/checkpoints.ts";
import type { EvidenceFolder } from "../../evidence/folder.ts";
import type { Disclosure } from "../../evidence/manifest.ts";
import { Recorder } from "../../evidence/recorder.ts";
import type { Evidence } from "../../evidence/verify.ts";
import type { Sandbox, SandboxRequest } from "../../execution/executor.ts";
import { collectOutputs, type Output } from "../../files/collect.ts";
import { confines } from "../../isolation/drivers/names.ts";
import type { IsolationRecord } from "../../isolation/spec.ts";
import type { Intersection } from "../inputs/pins.ts";
import type { ReadFiles } from "../inputs/read.ts";
import { imageOf, requireSite, type Scope, type Site } from "../inputs/selection.ts";
import { toolsOf } from "../plan/commands.ts";
import type { PlanDocument } from "../plan/read.ts";
import { type Mode, manifestFields } from "./claims.ts";
import { emptyJournal, type JobRecord, type Journal } from "./journal.ts";
import { LAYOUT } from "./layout.ts";

/** What it takes to start a plan's tools. */
export interface Workbench {
  host: Host;
  plan: PlanDocument;
  site: Site;
  scope: Scope;
  files: ReadFiles;
  /** A private folder for stages. */
  work: string;
  /** Paths that no tool sees unless it declares them. */
  hidden: string[];
  /** Absent when no tool has to start. */
  sandbox?: Sandbox;
}

/** A workbench that leaves evidence. */
export interface Run extends Workbench {
  recorder: Recorder;
  evidence: EvidenceFolder;
  /** Of tools' outputs and logs. */
  disclosure: Disclosure;
  checkpoints: Checkpoints;
  journal: Journal;
  /** The BED proof, worked out early. It counts only once the files have passed their pins. */
  intersection?: Intersection;
  isolation: IsolationRecord | null;
  warnings: Problem[];
}

export type SandboxChoice = Pick<SandboxRequest, "isolation" | "profile">;

export interface RunOptions extends Site, SandboxChoice {
  out: string;
  sign_key?: string;
}

export interface RunResult {
  evidence: Evidence;
  problems: Problem[];
  warnings: Problem[];
}

/** Opens a sandbox when the scope starts any tool. Its probes run while the caller hashes. */
export async function sandboxFor(
  bench: Workbench,
  { isolation, profile }: SandboxChoice,
): Promise<Sandbox | undefined> {
  const { host, plan, scope, site, work } = bench;
  if (scope.jobs.length === 0) return undefined;
  const images = new Set(scope.jobs.flatMap(toolsOf).flatMap(({ tool }) => imageOf(tool, site) ?? []));
  const { openSandbox } = await import("../../execution/sandbox.ts");
  return openSandbox(host, { isolation, profile, workFolder: work, planDigest: plan.digest, images: [...images] });
}

/** Does `steps` in a new evidence folder, and writes its manifest whether they succeed or fail. */
export async function recordRun(
  host: Host,
  plan: PlanDocument,
  { mode, scope, ...options }: RunOptions & { mode: Mode; scope: Scope },
  steps: (run: Run) => Promise<void>,
): Promise<RunResult> {
  requireSite(plan, scope, options);
  const recorder = new Recorder(host, options);
  const run = await recorder.prepare(() => beginRun(host, plan, scope, options, recorder));
  const { evidence, problems } = await recorder.record(
    async () => {
      run.evidence.write(LAYOUT.plan, plan.text, "open");
      return steps(run).then(() => []);
    },
    ({ length }) =>
      manifestFields(plan, {
        mode,
        succeeded: length === 0,
        journal: run.journal,
        checkpoints: run.checkpoints.taken,
        isolation: run.isolation,
      }),
  );
  return { evidence, problems: run.disclosure === "open" ? markPublic(problems) : problems, warnings: run.warnings };
}

async function beginRun(
  host: Host,
  plan: PlanDocument,
  scope: Scope,
  options: RunOptions,
  recorder: Recorder,
): Promise<Run> {
  const evidence = recorder.folder;
  const bench = { host, plan, site: options, scope, files: new Map(), work: evidence.work, hidden: [evidence.root] };
  const images = [...new Set(scope.jobs.flatMap(toolsOf).flatMap(({ tool }) => imageOf(tool, options) ?? []))];
  const { isolation, profile } = options;
  const sandbox =
    scope.jobs.length > 0
      ? await recorder.openSandbox({ isolation, profile, planDigest: plan.digest, images })
      : undefined;
  return {
    ...bench,
    sandbox,
    recorder,
    evidence,
    disclosure: plan.value.data === "public" ? "open" : "restricted",
    checkpoints: new Checkpoints(host),
    journal: emptyJournal(),
    isolation: null,
    warnings: [...plan.warnings],
  };
}

/** In a sandbox the protected files were mounted read-only, so their metadata tells enough. With none, they are read again. */
export function checkpoint({ checkpoints, sandbox }: Run, after: string): Promise<void> {
  return checkpoints.check(after, sandbox && !confines(sandbox.driver) ? "sha256" : "stat");
}

/** Takes outputs into the evidence, and protects them from later steps. */
export async function keepOutputs(run: Run, outputs: (Output & { role: string })[]): Promise<JobRecord["outputs"]> {
  const { root } = run.evidence;
  return (await collectOutputs(run.host, root, outputs)).map(({ role, path, sha256, size, identity }) => {
    run.evidence.record(path, { sha256, size }, run.disclosure);
    run.checkpoints.protect([{ label: `The output ${quote(path)}`, path: join(root, path), sha256, identity }]);
    return { role, path, sha256, size };
  });
}
