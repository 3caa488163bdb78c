import { ok } from "node:assert";
import { mkdirSync, mkdtempSync } from "node:fs";
import { join, posix } from "node:path";
import { type Host, withProgress } from "../../core/host.ts";
import { removeTree } from "../../core/tree.ts";
import type { Sandbox } from "../../execution/executor.ts";
import { DEFAULT_LIMITS } from "../../isolation/defaults.ts";
import type { Limits, Mount, Resources, Step, StepResult } from "../../isolation/spec.ts";
import { expandArgv, type Placeholder } from "../plan/tokens.ts";
import type { CommandFields, Token } from "../plan/tool-schema.ts";
import type { Workspace } from "../run/run.ts";
import type { Runtime } from "./runtime.ts";
import type { Toolbox } from "./toolbox.ts";

export interface Launch {
  label: string;
  runtime: Runtime;
  argv: readonly Token[];
  /** What each placeholder other than a tool's artifact stands for. */
  resolve?: (placeholder: Placeholder) => string[];
  inputs?: readonly Mount[];
  logFile: string;
  stdoutFile?: string;
  needs?: Step["needs"];
  relay?: boolean;
  onStart?(): void;
}

/** The private folders of one command: its outputs, the scratch that its steps share, and a fresh working folder for each. */
export class Stage {
  readonly root: string;
  readonly out: string;
  readonly scratch: string;
  readonly limits: Limits;
  readonly #cwd: string;
  readonly #needs: Resources;
  readonly #host: Host;
  readonly #hidden: readonly string[];
  readonly #env: Record<string, string>;
  readonly #sandbox: Sandbox;

  constructor(
    { host, work }: Workspace,
    { sandbox, hidden }: Toolbox,
    { env = {}, limits }: Pick<CommandFields, "env" | "limits">,
  ) {
    ok(sandbox, "A tool that was not selected is being started.");
    this.#host = host;
    this.#hidden = hidden;
    this.#env = env;
    this.#sandbox = sandbox;
    this.limits = { ...DEFAULT_LIMITS, ...limits };
    this.root = mkdtempSync(join(work, "command-"));
    this.out = join(this.root, "out");
    this.scratch = join(this.root, "scratch");
    this.#cwd = join(this.root, "work");
    this.#needs = { cpus: this.limits.cpus, memory_bytes: limits?.memory_bytes ?? 0 };
    mkdirSync(this.out);
    mkdirSync(this.scratch);
  }

  /** The path at which a tool sees a mount's target. */
  inside(...target: string[]): string {
    return posix.resolve(this.#sandbox.base(this.root), ...target);
  }

  /** Holds `work` back until there is room. A command that sets no `cpus` is taken to use the whole machine. */
  async inTurn(work: () => Promise<void>): Promise<void> {
    await this.#sandbox.inTurn(this.#needs, this.#host.signal, work);
    this.#host.signal.throwIfAborted();
  }

  async run(launch: Launch): Promise<StepResult> {
    removeTree(this.#cwd);
    mkdirSync(this.#cwd);
    return withProgress(this.#host, launch.label, undefined, () => this.#sandbox.run(this.stepOf(launch)));
  }

  stepOf({ label, runtime, argv, resolve, inputs = [], ...streams }: Launch): Step {
    const readOnly = [...runtime.mounts, ...inputs];
    const { output_bytes, scratch_bytes } = this.limits;
    const words = expandArgv(argv, (placeholder) =>
      placeholder.kind === "tool" ? [this.inside(runtime.artifact(placeholder.name))] : (resolve?.(placeholder) ?? []),
    );
    return {
      label,
      image: runtime.image,
      argv: [this.inside(runtime.executable), ...words],
      env: this.#env,
      cwd: "work",
      stage: this.root,
      readOnly,
      writable: [
        { source: this.out, target: "out", maxBytes: output_bytes, backing: "disk" },
        { source: this.scratch, target: "scratch", maxBytes: scratch_bytes, backing: "disk", temporary: true },
        { source: this.#cwd, target: "work", maxBytes: scratch_bytes, backing: "disk", temporary: true },
      ],
      hidden: this.#hidden.filter((path) => !readOnly.some(({ source }) => source === path)),
      limits: this.limits,
      signal: this.#host.signal,
      ...streams,
    };
  }

  remove(): void {
    removeTree(this.root);
  }
}
