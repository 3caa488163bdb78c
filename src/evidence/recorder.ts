import { join } from "node:path";
import type { Digest } from "../core/digest.ts";
import { problemsOf } from "../core/errors.ts";
import type { Host } from "../core/host.ts";
import type { Problem } from "../core/problems.ts";
import type { Sandbox, SandboxRequest } from "../execution/executor.ts";
import type { IsolationRecord } from "../isolation/spec.ts";
import { EvidenceFolder, type ManifestFields } from "./folder.ts";
import type { Disclosure } from "./manifest.ts";
import { FINISHED_STEPS } from "./names.ts";
import { type Origin, originOf } from "./provenance.ts";
import type { Evidence } from "./verify.ts";

export interface Destination {
  /** The evidence folder. */
  out: string;
  sign_key?: string;
}

/** What every manifest says of the sandbox. */
export interface SandboxClaims {
  /** Null unless a sandbox was opened and passed its probes. */
  isolation: IsolationRecord | null;
  os_sandbox_established: boolean;
}

export interface Recorded {
  evidence: Evidence;
  /** Empty when the run succeeded. Otherwise the first is the cause. */
  problems: Problem[];
}

/** The life of every run: `prepare`, which may refuse it and leave nothing, and then `record`, which leaves a manifest. */
export class Recorder {
  readonly folder: EvidenceFolder;
  readonly #host: Host;
  readonly #startedAt = new Date().toISOString();
  readonly #origin: Promise<Origin>;
  readonly #closingProblems: Problem[] = [];
  #sandbox?: Sandbox;
  #isolation: IsolationRecord | null = null;
  #toolStarted = false;
  #innerClaims?: SandboxClaims;
  #reuse?: { disclosure: Disclosure; sources: (Digest | null)[] };

  constructor(host: Host, { out, sign_key }: Destination) {
    this.#host = host;
    this.folder = new EvidenceFolder(host, out, sign_key);
    this.#origin = originOf(host);
  }

  /** A sandbox is established when its probes passed and a tool was started in it. A WDL controller is no tool. */
  get claims(): SandboxClaims {
    const isolation = this.#isolation;
    // A reused step ran under every control that this run claims.
    const toolRan = this.#toolStarted || this.folder.finished?.reused === true;
    return this.#innerClaims ?? { isolation, os_sandbox_established: toolRan && isolation?.established === true };
  }

  /** For a run that only publishes what another, private one did. */
  adoptClaims(inner: SandboxClaims): void {
    this.#innerClaims = inner;
  }

  /** The run's one sandbox, which the recorder closes. Its probes run while the caller hashes. */
  async openSandbox(request: Omit<SandboxRequest, "workFolder">): Promise<Sandbox> {
    const { openSandbox } = await import("../execution/sandbox.ts");
    const sandbox = await openSandbox(this.#host, { ...request, workFolder: this.folder.work });
    this.#sandbox = sandbox;
    return {
      ...sandbox,
      proof: async () => {
        this.#isolation = await sandbox.proof();
        return this.#isolation;
      },
      run: (step) => {
        this.#toolStarted ||= !step.controller;
        return sandbox.run(step);
      },
      close: () => this.#closeSandbox(),
    };
  }

  /** Has the run list its steps as they finish, and skip those that finished in `folders`. Returns warnings. */
  async reuse(folders: readonly string[], disclosure: Disclosure): Promise<Problem[]> {
    const [{ readSources }, { FinishedSteps }] = await Promise.all([
      import("./reuse-source.ts"),
      import("../execution/reuse/finished-steps.ts"),
    ]);
    const { sources, warnings } = await readSources(this.#host, folders);
    const journal = join(this.folder.root, FINISHED_STEPS);
    this.folder.finished = new FinishedSteps(this.#host, journal, sources, () => this.#isolation);
    this.#reuse = { disclosure, sources: sources.map(({ manifest_digest }) => manifest_digest) };
    return warnings;
  }

  /** Whatever stops `work` refuses the run: it is thrown, and the folder is left as it was found. */
  async prepare<Prepared>(work: () => Promise<Prepared>): Promise<Prepared> {
    try {
      return await work();
    } catch (error) {
      await this.#closeSandbox();
      this.folder.discard();
      throw error;
    }
  }

  /** Writes the manifest whether `work` succeeds, returns problems or throws. `describe` gives its kind's own fields. */
  async record(
    work: () => Promise<readonly Problem[]>,
    describe: (problems: readonly Problem[]) => ManifestFields,
  ): Promise<Recorded> {
    const problems = await work().catch(problemsOf);
    await this.#closeSandbox();
    const reuse = this.#reuse;
    if (reuse) await this.folder.adopt([FINISHED_STEPS], reuse.disclosure);
    const provenance = { ...(await this.#origin), started_at: this.#startedAt, finished_at: new Date().toISOString() };
    const fields = { ...this.claims, provenance, reuse_sources: reuse?.sources.length ? reuse.sources : undefined };
    return this.folder.finish([...problems, ...this.#closingProblems], (all) => ({ ...describe(all), ...fields }));
  }

  /** A failure to close fails the run, and never takes the place of an earlier cause. */
  async #closeSandbox(): Promise<void> {
    const sandbox = this.#sandbox;
    this.#sandbox = undefined;
    await sandbox?.close().catch((error) => this.#closingProblems.push(...problemsOf(error)));
  }
}
