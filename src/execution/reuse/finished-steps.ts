import { appendFileSync } from "node:fs";
import type * as z from "zod";
import type { Digest } from "../../core/digest.ts";
import type { Host } from "../../core/host.ts";
import type { IsolationRecord } from "../../isolation/spec.ts";
import { Contents } from "./contents.ts";
import { type FinishedStep, formatEntry, type Moves } from "./journal.ts";
import { Keys, lastHostChange, type StepKey } from "./key.ts";
import { restoreStep } from "./restore.ts";

/** An earlier run's evidence folder, and the steps that finished there. */
export interface Source {
  root: string;
  steps: readonly FinishedStep[];
}

/**
 * The one way in which work is not done twice. A caller's command, an evaluator's and a WDL task each take their key,
 * try `restore`, and `add` themselves once their outputs are in the evidence. The journal grows line by line, so it
 * outlives a kill.
 */
export class FinishedSteps {
  readonly contents: Contents;
  readonly keys: Keys;
  /** Whether any earlier step has been taken over. */
  reused = false;
  readonly #host: Host;
  readonly #journal: string;
  readonly #isolation: () => IsolationRecord | null;
  readonly #earlier = new Map<Digest, { root: string; step: FinishedStep }[]>();
  readonly #began = Date.now();
  #hostChanged?: number;

  constructor(host: Host, journal: string, sources: readonly Source[], isolation: () => IsolationRecord | null) {
    this.contents = new Contents(host);
    this.keys = new Keys(this.contents);
    this.#host = host;
    this.#journal = journal;
    this.#isolation = isolation;
    for (const { root, steps } of sources) {
      for (const step of steps) this.#earlier.set(step.key, [...(this.#earlier.get(step.key) ?? []), { root, step }]);
    }
  }

  /** Fills a new folder with what an equal step wrote, and returns its record. With nothing, the step has to run. */
  async restore<Kept>(key: StepKey, folder: string, schema: z.ZodType<Kept>): Promise<Kept | undefined> {
    const claimed = this.#controls();
    for (const { root, step } of this.#earlier.get(key.digest) ?? []) {
      // This run's manifest will claim its own isolation for every step in it.
      if (!claimed.every((control) => step.controls.includes(control))) continue;
      // A pull request is there to show that what it proposes works, within the limits that it proposes.
      if (this.#host.pullRequest && step.limits !== key.limits) continue;
      if (key.onHost && !this.#hostUnchangedSince(step.on_host_since ?? 0)) continue;
      const record = schema.safeParse(step.record);
      if (!record.success || !(await restoreStep(this.#host, root, step, folder))) continue;
      this.reused = true;
      return record.data;
    }
    return undefined;
  }

  add({ digest, limits, onHost }: StepKey, left: Pick<FinishedStep, "record" | "files" | "folders" | "links">): void {
    const on_host_since = onHost ? this.#began : undefined;
    this.#write({ key: digest, limits, controls: this.#controls(), on_host_since, ...left });
  }

  /** Call it while the files have both paths. */
  move(moved: Moves["moved"]): void {
    if (moved.length > 0) this.#write({ moved });
  }

  #write(entry: FinishedStep | Moves): void {
    // Nobody has reviewed a pull request, so no other run may stand on its work.
    if (!this.#host.pullRequest) appendFileSync(this.#journal, formatEntry(entry));
  }

  #hostUnchangedSince(time: number): boolean {
    this.#hostChanged ??= lastHostChange();
    return this.#hostChanged < time;
  }

  #controls(): string[] {
    const isolation = this.#isolation();
    if (!isolation?.established) return [];
    return Object.keys(isolation.controls).filter((control) => isolation.controls[control] === "enforced");
  }
}
