import * as fs from "node:fs";
import { join } from "node:path";
import { errorCode } from "../../core/errors.ts";
import type { IsolationRecord, Step, StepResult } from "../../isolation/spec.ts";
import type { SandboxRequest } from "../executor.ts";
import type { FileView } from "./file-views.ts";

/** All that a node is told. */
export interface Order {
  step: Omit<Step, "signal" | "channel">;
  request: SandboxRequest;
  /** Of the invocation that submits. `env` says only where to find the sandbox's programs. */
  host: { owner: string; token: string; env: Record<string, string | undefined> };
  /** What the node must see before it starts. */
  inputs: FileView;
  /** Where a node that has passed its probes says so to its later jobs. */
  proofs: string;
  fileWaitSeconds: number;
}

export interface Report {
  result: StepResult;
  /** Absent when the node's probes did not pass. */
  isolation?: IsolationRecord;
  /** What the submitter must see before it goes on. */
  outputs: FileView;
}

/** The folder on the shared file system through which one job is ordered, claimed and reported. */
export class JobFolder {
  readonly path: string;
  /** An `Order`, until it is withdrawn. */
  readonly orderFile: string;
  readonly reportFile: string;
  /** What benchlock itself printed on the node. */
  readonly logFile: string;

  constructor(path: string) {
    this.path = path;
    this.orderFile = join(path, "order.json");
    this.reportFile = join(path, "report.json");
    this.logFile = join(path, "job.log");
  }

  /** A job that still runs, on a node that Slurm has lost, sees this and stops. */
  withdraw(): void {
    fs.rmSync(this.orderFile, { force: true });
  }

  /** An order is carried out once, by the first to claim it, even if Slurm starts a job twice. Returns who came earlier. */
  claim(claimant: string): string | undefined {
    const link = join(this.path, "claim");
    try {
      fs.symlinkSync(claimant, link);
      return undefined;
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
      return fs.readlinkSync(link);
    }
  }
}

/** Unlike `writeAtomic` it waits for no disk: these files are of no use after a crash. */
export function writeWhole(path: string, value: object): void {
  fs.writeFileSync(`${path}.${process.pid}`, JSON.stringify(value));
  fs.renameSync(`${path}.${process.pid}`, path);
}

export function readWhole<Value>(path: string): Value | undefined {
  return fs.existsSync(path) ? JSON.parse(fs.readFileSync(path, "utf8")) : undefined;
}
