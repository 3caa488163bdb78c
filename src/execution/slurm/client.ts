import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { Host } from "../../core/host.ts";
import { Failure, fail } from "../../core/problems.ts";
import { problem as isolationProblem } from "../../isolation/codes.ts";
import { settles } from "../../isolation/processes.ts";
import { problem } from "../codes.ts";

/** What the commands need to find their cluster. Variables such as `SBATCH_WAIT` would change what they do. */
const CLIENT_VARIABLES = /^(PATH|HOME|USER|LD_LIBRARY_PATH|SLURM_CONF|SLURM_CONF_SERVER)$/;
const ENDED = /^(COMPLETED|FAILED|CANCELLED|TIMEOUT|DEADLINE|OUT_OF_MEMORY|NODE_FAIL|BOOT_FAIL|PREEMPTED|UNKNOWN)$/;
/** Slurm gives a cancelled job 30 seconds to end before it kills it. */
const CANCEL_PATIENCE_MS = 45_000;

export interface Job {
  id: string;
  state: string;
  /** Why it waits. */
  reason: string;
  node: string;
}

export const hasEnded = ({ state }: Job): boolean => ENDED.test(state);

export function jobsLeft(): Failure {
  const hint = "Run `benchlock cleanup` when `squeue` answers again.";
  return new Failure([
    isolationProblem("cleanup_incomplete", "Slurm did not confirm that the run's jobs are gone.", { hint }),
  ]);
}

/** Slurm's commands, for the jobs of one run, which share a name. */
export class SlurmClient {
  readonly #env: Record<string, string | undefined>;
  readonly #selection: string[];
  readonly #jobName: string;

  constructor(env: Host["env"], jobName: string) {
    this.#env = Object.fromEntries(Object.entries(env).filter(([name]) => CLIENT_VARIABLES.test(name)));
    this.#jobName = jobName;
    this.#selection = [`--user=${process.getuid?.()}`, `--name=${jobName}`];
  }

  /** The longest that a job may take in a partition, in minutes. Fails where there is no Slurm to ask. */
  async longestJob(partition: string | undefined, signal: AbortSignal): Promise<number> {
    const { lines, complaint } = await this.#ask("sinfo", ["--all", "--noheader", "--format=%P %l"], { signal });
    signal.throwIfAborted();
    if (!lines) {
      const hint = "Run benchlock where `sinfo` works, such as on a login node, or use --executor local.";
      fail(problem("slurm_unavailable", "Slurm does not answer on this machine.", { excerpt: complaint, hint }));
    }
    const isChosen = (name: string) => (partition ? name.replace("*", "") === partition : name.endsWith("*"));
    const limit = lines.map((line) => line.split(" ")).find(([name = ""]) => isChosen(name))?.[1] ?? "";
    const [, days = 0, hours = 0, minutes] = /^(?:(\d+)-)?(?:(\d+):)?(\d+):\d+$/.exec(limit) ?? [];
    return minutes ? (Number(days) * 24 + Number(hours)) * 60 + Number(minutes) : Number.POSITIVE_INFINITY;
  }

  async submit(options: readonly string[], script: string, signal: AbortSignal) {
    // An empty file is the job's whole environment. `--export=NONE` would run the user's login scripts to make one.
    const fixed = ["--parsable", "--no-requeue", "--export-file=/dev/null", "--chdir=/", "--output=/dev/null"];
    const args = [...options, ...fixed, `--job-name=${this.#jobName}`];
    const { lines, complaint } = await this.#ask("sbatch", args, { input: script, signal });
    return { id: lines?.at(-1)?.match(/^\d+/)?.[0], complaint };
  }

  /** Slurm lists a job for some minutes after its end, with no accounting database. Nothing when it does not answer. */
  async jobs(signal?: AbortSignal): Promise<Job[] | undefined> {
    const args = [...this.#selection, "--all", "--states=all", "--noheader", "--format=%i|%T|%N|%r"];
    return (await this.#ask("squeue", args, { signal })).lines?.map((line) => {
      const [id = "", state = "", node = "", reason = ""] = line.split("|");
      return { id, state, node, reason };
    });
  }

  async cancel(ids: readonly string[], signal: AbortSignal): Promise<void> {
    await this.#ask("scancel", ids, { signal });
  }

  /** Cancels every job of the run, and checks that they are gone. Returns how many there were, or nothing when that cannot be shown. */
  async cancelAll(): Promise<number | undefined> {
    const seen = new Set<string>();
    let answers = true;
    const gone = await settles(async () => {
      const active = (await this.jobs())?.filter((job) => !hasEnded(job));
      answers = active !== undefined;
      for (const { id } of active ?? []) seen.add(id);
      if (active?.length) await this.#ask("scancel", this.#selection).then(() => sleep(200));
      return !active?.length;
    }, CANCEL_PATIENCE_MS);
    return gone && answers ? seen.size : undefined;
  }

  /** Starts a process that cancels the run's jobs if this one is killed. Returns what dismisses it. */
  cancelOnDeath(): () => void {
    // The pause lets an sbatch that was under way finish first.
    const script = 'read -r _ || { sleep 1; exec scancel "$@"; }';
    const watcher = execa("/bin/sh", ["-c", script, "sh", ...this.#selection], {
      ...{ env: this.#env, extendEnv: false, cwd: "/", detached: true, reject: false },
      stdio: ["pipe", "ignore", "ignore"],
    });
    return () => void watcher.stdin.end("\n");
  }

  async #ask(
    program: string,
    args: readonly string[],
    { input = "", signal }: { input?: string; signal?: AbortSignal } = {},
  ): Promise<{ lines?: string[]; complaint?: string }> {
    const { failed, stdout, stderr, shortMessage } = await execa(program, args, {
      ...{ env: this.#env, extendEnv: false, input, cancelSignal: signal, reject: false },
      // Out of reach of a terminal's Ctrl-C, which is for benchlock to handle.
      detached: true,
    });
    return failed ? { complaint: stderr || shortMessage || "" } : { lines: stdout.split("\n").filter(Boolean) };
  }
}
