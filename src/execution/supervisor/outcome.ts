import { constants } from "node:os";
import { problem as coreProblem } from "../../core/codes.ts";
import type { Problem } from "../../core/problems.ts";
import { formatBytes, formatCount, plural } from "../../core/text.ts";
import { problem } from "../../isolation/codes.ts";
import type { Exit, Launch } from "../../isolation/driver.ts";
import type { Limits, WritableMount } from "../../isolation/spec.ts";

/** How runtimes say that they were refused a process or a thread. */
const REFUSED_A_PROCESS =
  /fork.*(temporarily unavailable|failed)|can(no|')t fork|native thread|can't start new thread|pthread_create|BlockingIOError: \[Errno 11\]/i;

/** Each reason for which a step is stopped, in words. */
export function stops(label: string, limits: Limits) {
  const raise = (limit: keyof Limits) => ({ hint: `If it needs more, raise the limit \`${limit}\`.` });
  return {
    cancelled: () => coreProblem("cancelled", `${label} was cancelled.`, { hint: "Start the run again to finish it." }),
    timeout: () =>
      problem(
        "timeout",
        `${label} ran past its limit of ${plural(limits.wall_seconds, "second")}.`,
        raise("wall_seconds"),
      ),
    log: () =>
      problem("log_overflow", `${label} printed more than ${formatBytes(limits.log_bytes)}.`, {
        hint: "If it prints its result, redirect its standard output. Otherwise raise the limit `log_bytes`.",
      }),
    stdout: () =>
      problem(
        "output_overflow",
        `${label} wrote more than ${formatBytes(limits.output_bytes)} to standard output.`,
        raise("output_bytes"),
      ),
    area: ({ temporary, maxBytes }: WritableMount) =>
      temporary
        ? problem(
            "scratch_overflow",
            `${label} wrote more than ${formatBytes(maxBytes)} of temporary files.`,
            raise("scratch_bytes"),
          )
        : problem(
            "output_overflow",
            `${label} wrote more than ${formatBytes(maxBytes)} of output.`,
            raise("output_bytes"),
          ),
    cut: () =>
      problem(
        "output_cut",
        `${label} ended while benchlock was held up, so Docker may have dropped the end of its output.`,
        {
          hint: "Run it again on a less busy machine or disk, or have the tool write a file in place of standard output.",
        },
      ),
    disk: () =>
      coreProblem("disk_full", `${label} was stopped because the disk is nearly full.`, {
        hint: "Free some space, or write to another disk.",
      }),
    memory: () =>
      problem("out_of_memory", `${label} ran out of its ${formatBytes(limits.memory_bytes)} of memory.`, {
        hint: "Give the tool fewer threads or a smaller heap, or raise the limit `memory_bytes`.",
      }),
    processes: () =>
      problem(
        "process_limit",
        `${label} reached its limit of ${formatCount(limits.processes)} processes and threads.`,
        raise("processes"),
      ),
  };
}

/** Why a step that ended by itself did not succeed. `tail` is the end of its log. */
export function exitProblem(
  label: string,
  { limits, image }: Launch,
  exit: Exit,
  tail = "",
  limited = false,
): Problem | undefined {
  // Even after exit 0: a pipeline can lose one process to the limit and leave a short result.
  if (exit.outOfMemory) return stops(label, limits).memory();
  if (exit.code === 0 && exit.notStarted === undefined) return undefined;
  if (exit.underRoot || (image && /(^|[\s'"])\/root\/.*Permission denied/m.test(tail))) {
    return problem("program_under_root", `${label} needs a file under /root, and tools never run as root.`, {
      hint: "Use an image that installs its program elsewhere, such as /opt, or add `RUN chmod 755 /root` to this one.",
    });
  }
  if (
    exit.notStarted !== undefined ||
    /^(bwrap: |setpriv: |prlimit: failed to execute|sh: .*exec: |exec \S+: (no such file|exec format))/.test(tail)
  ) {
    return problem("program_not_started", `${label} could not start its program.`, {
      hint: "Check its path, that it is executable, and that its interpreter is in the image or in `runtime_dirs`.",
    });
  }
  if (limited && REFUSED_A_PROCESS.test(tail)) return stops(label, limits).processes();
  const signal = Object.entries(constants.signals).find(([, number]) => number === exit.code - 128)?.[0];
  return problem("step_failed", `${label} ended with status ${exit.code}${signal ? ` (${signal})` : ""}.`, {
    hint:
      exit.code === 127
        ? "A program or library was not found. A sandboxed tool sees only its image, or the system folders and `runtime_dirs`."
        : signal === "SIGKILL"
          ? "That is most often the kernel's answer to a lack of memory."
          : "Its log says why.",
  });
}
