import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Digest } from "../../core/digest.ts";
import type { Host } from "../../core/host.ts";
import type { Problem } from "../../core/problems.ts";
import { removeTree } from "../../core/tree.ts";
import type { Bundle } from "../bundles/bundle.ts";
import type { PrivateRoot } from "../private-root.ts";
import { type Run, runOf } from "./history.ts";
import { attend, thisProcess } from "./liveness.ts";
import { newRunId, type RunRecord, writeRecord } from "./record.ts";

/** Keeps a record far below the size that can be read back. The manifest has every problem. */
const MAX_CAUSES = 100;

export function statusAfter(problems: readonly Problem[]): "succeeded" | "failed" | "cancelled" {
  if (problems.length === 0) return "succeeded";
  return problems.some(({ kind }) => kind === "cancelled") ? "cancelled" : "failed";
}

/** A run's folder and record, for as long as this process owns them. End with `end` or `withdraw`. */
export class ActiveRun {
  readonly folder: string;
  readonly record: RunRecord;
  /** The caller's, and also cancelled by `runs cancel`. */
  readonly host: Host;
  readonly #root: PrivateRoot;
  readonly #leave: () => void;

  constructor(host: Host, root: PrivateRoot, bundle: Bundle, planDigest: Digest, resumes?: string) {
    const now = new Date();
    this.record = {
      schema: "benchlock.run.v1",
      id: newRunId(now),
      owner: host.owner,
      status: "running",
      bundle: bundle.name,
      bundle_digest: bundle.digest,
      plan_digest: planDigest,
      resumes,
      started_at: now.toISOString(),
      causes: [],
      process: thisProcess(host.token),
    };
    this.folder = join(root.path, this.record.id);
    this.#root = root;
    root.recheck();
    // Not recursive, so an existing folder is never taken over.
    mkdirSync(this.folder, { mode: 0o700 });
    try {
      writeRecord(this.folder, this.record);
    } catch (error) {
      removeTree(this.folder);
      throw error;
    }
    const { signal, leave } = attend(this.folder, host.signal);
    this.host = { ...host, signal, pool: host.pool.under(signal) };
    this.#leave = leave;
  }

  /** Only a run whose evidence is finished and verified can be recorded as a success. */
  end(problems: readonly Problem[], manifestDigest?: Digest): Run {
    this.#leave();
    const record: RunRecord = {
      ...this.record,
      status: statusAfter(problems),
      manifest_digest: manifestDigest,
      finished_at: new Date().toISOString(),
      causes: problems.slice(0, MAX_CAUSES).map(({ code, message }) => ({ code, message })),
    };
    this.#root.recheck();
    writeRecord(this.folder, record);
    return runOf(this.folder, record);
  }

  /** For a run that was refused: nothing of it stays. */
  withdraw(): void {
    this.#leave();
    this.#root.recheck();
    removeTree(this.folder);
  }
}
