import { defineProblems } from "../core/problems.ts";

export const problem = defineProblems({
  slurm_unavailable: ["machine", "Slurm's commands are not on this machine, or its controller does not answer."],
  slurm_lost: ["machine", "Slurm's controller stopped answering, and did not come back in time."],
  job_rejected: ["machine", "Slurm refused a step's job, or could never start it."],
  job_failed: ["machine", "A step's job ended before benchlock could run the step on its node."],
  job_cancelled: ["machine", "Someone else cancelled a step's job."],
  job_timeout: ["check", "Slurm ended a step's job at its time limit."],
  job_preempted: ["machine", "A step's job had to give way to others, and could not be started again."],
  node_failed: ["machine", "A step's node was lost, and the step could not be started again."],
  files_not_shared: ["machine", "A node and the submitting machine do not see the same files."],
});
