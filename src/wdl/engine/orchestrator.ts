import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import type { EvidenceFolder } from "../../evidence/folder.ts";
import type { Recorder } from "../../evidence/recorder.ts";
import type { SandboxRequest } from "../../execution/executor.ts";
import type { IsolationRecord } from "../../isolation/spec.ts";
import type { Runner } from "../source/bridge/installation.ts";
import type { Context, WorkflowRequest, WorkflowResult } from "./context.ts";
import { Controllers, INPUTS, TASKS } from "./controllers.ts";
import { Workflow } from "./workflow.ts";

export interface OrchestratorRequest
  extends Omit<SandboxRequest, "workFolder">,
    Pick<Context, "backing" | "disclosure"> {
  runner: Runner;
  /** Of the first workflow's source, where that is known: its grammar is then built ahead of time. */
  wdlVersion?: string;
}

/** Runs WDL in the sandbox, into one evidence folder. Fixture tests and approved runs are two policies over it. */
export interface Orchestrator {
  /** Waits for the sandbox's probes, and throws when one failed. */
  proof(): Promise<IsolationRecord>;
  /** Never throws. Workflows may go side by side, and share the machine. */
  run(request: WorkflowRequest): Promise<WorkflowResult>;
  /** Closes the sandbox before the recorder would, and never throws. */
  close(): Promise<void>;
}

/** Where the caller puts its snapshots of input files, readable by all. */
export function inputsFolder(evidence: EvidenceFolder): string {
  return sharedFolder(evidence, INPUTS);
}

export async function openOrchestrator(
  host: Host,
  recorder: Recorder,
  request: OrchestratorRequest,
): Promise<Orchestrator> {
  const evidence = recorder.folder;
  const { runner, backing, disclosure, wdlVersion = null, ...sandboxRequest } = request;
  for (const name of [INPUTS, TASKS]) sharedFolder(evidence, name);
  const sandbox = await recorder.openSandbox(sandboxRequest);
  const controllers = new Controllers(sandbox, runner, evidence.work);
  controllers.warmUp(wdlVersion);
  const context = { host, evidence, sandbox, controllers, backing, disclosure };
  return {
    proof: () => sandbox.proof(),
    async run(workflow) {
      try {
        host.signal.throwIfAborted();
        const controller = await controllers.take();
        return await new Workflow(context, controller, workflow)
          .result()
          .finally(() => controllers.giveBack(controller));
      } catch (error) {
        return { problems: [...problemsOf(error)], outputs: {}, artifacts: [], tasks: [], seconds: 0 };
      }
    },
    close: () => sandbox.close(),
  };
}

/** Open to the sandbox's user, inside the private folder. */
function sharedFolder({ work }: EvidenceFolder, name: string): string {
  mkdirSync(join(work, name), { recursive: true });
  chmodSync(join(work, name), 0o755);
  return join(work, name);
}
