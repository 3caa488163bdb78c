import type { DriverRequest } from "../isolation/driver.ts";
import type { DriverName } from "../isolation/drivers/names.ts";
import type { IsolationRecord, Resources, Step, StepResult } from "../isolation/spec.ts";
import type { ExecutorName } from "./names.ts";
import type { SlurmSettings } from "./slurm/settings.ts";

/** Decides where and when steps run. How they are confined there is the driver's matter. */
export interface Executor {
  /** The most that a step can be given. */
  capacity: Resources;
  /** How many steps it is worth having ready at once. */
  width: number;
  /** Holds `work` back until there is room for what its steps need. Resolves to nothing when `signal` ends the wait. */
  inTurn<Result>(needs: Resources, signal: AbortSignal, work: () => Promise<Result>): Promise<Result | undefined>;
  /** Resolves when every process of the step is gone. Steps may run side by side. */
  run(step: Step): Promise<StepResult>;
  /** Removes whatever it made, and checks that it is gone. */
  close(): Promise<void>;
}

export interface SandboxRequest extends DriverRequest {
  executor?: ExecutorName;
  /** Called only where Slurm is the executor. */
  slurmSettings?(): SlurmSettings | undefined;
  /** Goes into the labels of containers and volumes. */
  planDigest: string;
}

/** What users choose on the command line. */
export type SandboxChoice = Pick<SandboxRequest, "isolation" | "profile" | "executor">;

/** A driver and an executor. Opening one starts its probes, which run while the caller hashes. No tool starts before they pass. */
export interface Sandbox extends Executor {
  driver: DriverName;
  executor: ExecutorName;
  /** The folder under which a tool sees relative targets: `/benchlock`, or the stage itself with `none`. */
  base(stage: string): string;
  /** Waits for the probes, and throws when one failed. It is always the one record, which a controller adds to. */
  proof(): Promise<IsolationRecord>;
}
