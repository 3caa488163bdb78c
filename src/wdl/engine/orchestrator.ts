import { randomUUID } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { removeTreeAsync } from "../../core/tree.ts";
import type { EvidenceFolder } from "../../evidence/folder.ts";
import type { Recorder } from "../../evidence/recorder.ts";
import type { Sandbox, SandboxRequest } from "../../execution/executor.ts";
import { openFolder } from "../../files/stage.ts";
import type { Runner } from "../source/bridge/installation.ts";
import type { Context, WorkflowRequest, WorkflowResult } from "./context.ts";
import { Controllers, INPUTS, TASKS } from "./controllers.ts";
import { Workflow } from "./workflow.ts";

export interface Setup extends Pick<Context, "backing" | "disclosure" | "hidden"> {
  runner: Runner;
  /** Of the first workflow's source, where that is known: its grammar is then built ahead of time. */
  wdlVersion?: string;
}

/** Runs WDL in the sandbox, into one evidence folder. Fixture tests, approved runs and comparators are policies over it. */
export interface Orchestrator extends Pick<Sandbox, "proof" | "close"> {
  /** Never throws. Workflows may go side by side, and share the machine. */
  run(request: WorkflowRequest): Promise<WorkflowResult>;
  /** Takes a folder out of the evidence, and removes it while other workflows run. */
  discard(under: string): void;
  /** Resolves once the folders of the workflows that have ended are gone. Until then, an output has a second name there. */
  cleared(): Promise<unknown>;
}

/** Where the caller puts its snapshots of input files, readable by all. */
export function inputsFolder(evidence: EvidenceFolder): string {
  return openFolder(join(evidence.work, INPUTS));
}

/** With a sandbox of its own. */
export async function openOrchestrator(
  host: Host,
  recorder: Recorder,
  setup: Setup & Omit<SandboxRequest, "workFolder">,
): Promise<Orchestrator> {
  return orchestratorOn(host, recorder.folder, await recorder.openSandbox(setup), setup);
}

export function orchestratorOn(host: Host, evidence: EvidenceFolder, sandbox: Sandbox, setup: Setup): Orchestrator {
  const { runner, backing, disclosure, hidden, wdlVersion = null } = setup;
  for (const name of [INPUTS, TASKS]) openFolder(join(evidence.work, name));
  const controllers = new Controllers(sandbox, runner, evidence.work, hidden);
  controllers.warmUp(wdlVersion);
  const removals: Promise<unknown>[] = [];
  function discard(folder: string): void {
    if (!existsSync(folder)) return;
    // Out of every sandbox's sight first. What cannot be removed now goes with the private folder.
    const away = join(evidence.work, `discarded-${randomUUID()}`);
    renameSync(folder, away);
    removals.push(removeTreeAsync(away).catch(() => {}));
  }
  const context = {
    host,
    evidence,
    sandbox,
    controllers,
    backing,
    disclosure,
    hidden,
    discard,
    linked: new Set<bigint>(),
    kept: new Map<bigint, string>(),
  };
  return {
    proof: () => sandbox.proof(),
    async run(request) {
      try {
        host.signal.throwIfAborted();
        const controller = await controllers.take();
        const workflow = new Workflow(context, controller, request);
        return await workflow.result().finally(() => controllers.giveBack(controller));
      } catch (error) {
        return { problems: [...problemsOf(error)], outputs: {}, artifacts: [], tasks: [], seconds: 0 };
      }
    },
    discard(under) {
      evidence.unlist(under);
      discard(join(evidence.root, under));
    },
    cleared: () => Promise.all(removals),
    async close() {
      await Promise.all([sandbox.close(), ...removals]);
    },
  };
}
