import { mkdirSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { GiB, MiB } from "../../core/limits.ts";
import { isWithin } from "../../core/paths.ts";
import { Failure } from "../../core/problems.ts";
import type { Sandbox } from "../../execution/executor.ts";
import { DEFAULT_LIMITS } from "../../isolation/defaults.ts";
import type { Limits, Mount, StepResult } from "../../isolation/spec.ts";
import { problem } from "../codes.ts";
import { Channel, overLimit } from "../source/bridge/channel.ts";
import type { Runner } from "../source/bridge/installation.ts";
import { BRIDGE_ADDRESS_SPACE } from "../source/bridge/interpreter.ts";

/** Under the run's private folder. A controller reads both, and writes only to a folder of its own. */
export const INPUTS = "inputs";
export const TASKS = "tasks";

/** Each workflow has its own clock, and `CPU_SECONDS`; a controller serves many. */
const LIMITS: Limits = {
  ...DEFAULT_LIMITS,
  wall_seconds: 365 * 24 * 3600,
  log_bytes: MiB,
  output_bytes: GiB,
  scratch_bytes: 64 * MiB,
  cpus: 2,
  memory_bytes: 2 * GiB,
  processes: 512,
};
export const CPU_SECONDS = 900;
const SIGXCPU_STATUS = 128 + 24;

/** miniwdl in a sandbox with no network and no engine socket. It runs one workflow at a time. */
export interface Controller {
  channel: Channel;
  /** Its writable folder, on the host. */
  folder: string;
  /** Resolves when its processes are gone. */
  stop(reason: unknown): Promise<unknown>;
}

/** Starts controllers as they are needed, and keeps them: starting one costs more than a small task. They end with the sandbox. */
export class Controllers {
  readonly #sandbox: Sandbox;
  readonly #runner: Runner;
  readonly #root: string;
  readonly #hidden: readonly string[];
  readonly #idle: Promise<Controller>[] = [];
  #started = 0;

  constructor(sandbox: Sandbox, runner: Runner, root: string, hidden: readonly string[] = []) {
    this.#hidden = hidden;
    this.#sandbox = sandbox;
    this.#runner = runner;
    this.#root = root;
  }

  /** Has one load miniwdl, and the grammar of a WDL version, while the sandbox is still being probed. */
  warmUp(version: string | null): void {
    const starting = this.#start();
    // Whoever takes it meets the same failure.
    starting.then(({ channel }) => channel.request("run.prepare", { version })).catch(() => {});
    this.#idle.push(starting);
  }

  /** No WDL reaches a controller before the probes have passed. */
  async take(): Promise<Controller> {
    const taken = this.#idle.pop() ?? this.#start();
    const [controller] = await Promise.all([taken, this.#sandbox.proof()]);
    return controller;
  }

  giveBack(controller: Controller): void {
    if (controller.channel.usable) this.#idle.push(Promise.resolve(controller));
  }

  /** A host path under the private folder, as controllers see it. */
  seen(path: string): string {
    return join(this.#sandbox.base(this.#root), relative(this.#root, path));
  }

  onHost(seen: string): string {
    return join(this.#root, relative(this.#sandbox.base(this.#root), seen));
  }

  async #start(): Promise<Controller> {
    const { python, bridge, moduleFolders, recheck } = this.#runner;
    const name = `controller-${++this.#started}`;
    const folder = join(this.#root, name);
    const ending = new AbortController();
    mkdirSync(folder);
    recheck();
    return new Promise((resolve, reject) => {
      let channel: Channel | undefined;
      const end = (reason: unknown) => (channel ? channel.break(reason) : reject(reason));
      const stop = (reason: unknown) => {
        end(reason);
        ending.abort();
        return ended;
      };
      const ended = this.#sandbox
        .run({
          label: "miniwdl",
          argv: [python, "-B", "-I", "-S", join(bridge, "main.py"), String(BRIDGE_ADDRESS_SPACE), ...moduleFolders],
          // Each thread's own arena would reserve 64 MiB of the address space.
          env: { MALLOC_ARENA_MAX: "2" },
          cwd: name,
          stage: this.#root,
          readOnly: [
            ...installationMounts(this.#runner),
            ...[INPUTS, TASKS].map((target) => ({ source: join(this.#root, target), target })),
          ],
          writable: [{ source: folder, target: name, maxBytes: LIMITS.output_bytes, backing: "disk" }],
          hidden: this.#hidden,
          limits: LIMITS,
          logFile: `${folder}.log`,
          signal: ending.signal,
          controller: true,
          channel(stream) {
            channel = new Channel(stream);
            resolve({ channel, folder, stop });
          },
        })
        .then((result) => end(whyEnded(result)), end);
    });
  }
}

/** Python and its libraries, and not the rest of a prefix: a conda prefix holds other environments and credentials. */
function installationMounts({ python, prefix, bridge, moduleFolders }: Runner): Mount[] {
  const folders = [...new Set([dirname(python), join(prefix, "lib"), bridge, ...moduleFolders])];
  return folders
    .filter((folder) => !folders.some((outer) => outer !== folder && isWithin(outer, folder)))
    .map((target) => ({ source: realpathSync.native(target), target }));
}

function whyEnded({ exitCode, problem: cause }: StepResult): Failure {
  if (cause && cause.kind !== "check") return new Failure([cause]);
  const limited = exitCode === SIGXCPU_STATUS || /memory|overflow|limit/.test(cause?.code ?? "");
  if (limited) return overLimit("miniwdl used more memory, processor time or disk than it is allowed.");
  return new Failure([problem("miniwdl_crashed", "miniwdl ended unexpectedly.", { excerpt: cause?.excerpt })]);
}
