import type { Problem } from "../../core/problems.ts";
import type { Step, StepResult } from "../../isolation/spec.ts";
import { problem } from "../codes.ts";
import { stops } from "../supervisor/outcome.ts";
import type { Job } from "./client.ts";

const RESTART_HINT =
  "A step starts again up to `slurm.restarts` times, unless it had changed files of an earlier step.";

/** Nothing of the step's own doing, so it may go better a second time. */
export const isInterruption = ({ code }: Problem): boolean => code === "node_failed" || code === "job_preempted";

/** Why a job that did not complete did not. */
export function jobProblem({ label, limits, needs }: Step, { id, state, node, reason }: Job): Problem {
  const job = `job ${id}${node && ` on ${node}`}`;
  switch (state) {
    case "PENDING":
      return rejected(label, reason);
    case "OUT_OF_MEMORY":
      return outOfMemory({ label, limits, needs });
    case "TIMEOUT":
    case "DEADLINE":
      return problem("job_timeout", `${label} was ended by Slurm at the time limit of its ${job}.`, {
        hint: "Choose a partition that allows longer jobs, with the setting `slurm.partition`.",
      });
    case "PREEMPTED":
      return problem("job_preempted", `${label} lost its ${job} to a job of higher priority.`, { hint: RESTART_HINT });
    case "NODE_FAIL":
    case "BOOT_FAIL":
    case "UNKNOWN":
      return problem("node_failed", `${label} lost its ${job} with the node.`, { hint: RESTART_HINT });
    case "CANCELLED":
      return problem("job_cancelled", `${label} had its ${job} cancelled, but not by benchlock.`, {
        hint: "Ask the cluster's administrators why, and start the run again.",
      });
    default:
      return problem("job_failed", `${label} got no result from its ${job}.`, {
        hint: "Every node must see Node, benchlock and the output folder at the same paths. Run `benchlock doctor --executor slurm`.",
      });
  }
}

export function outOfMemory({ label, limits, needs }: Pick<Step, "label" | "limits" | "needs">): Problem {
  const { memory_bytes } = needs ?? {};
  const asked = stops(label, { ...limits, ...(memory_bytes && { memory_bytes }) }).memory();
  return memory_bytes
    ? asked
    : { ...asked, message: `${label} ran out of the memory that a job gets when it asks for none.` };
}

export function rejected(label: string, excerpt: string): Problem {
  return problem("job_rejected", `${label} cannot run as a job of this cluster.`, {
    excerpt,
    hint: "Compare its CPUs, memory and time with the partition's limits, and check the setting `slurm`.",
  });
}

export const stopped = (problem: Problem | undefined): StepResult => ({ exitCode: null, seconds: 0, problem });
