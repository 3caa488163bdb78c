import * as z from "zod";

/** benchlock gives these itself, or could not follow a job that had them. sbatch also takes the start of a name. */
const RESERVED = [
  ...["array", "chdir", "clusters", "error", "export-file", "get-user-env", "input", "job-name", "output"],
  ...["quiet", "requeue", "test-only", "wait", "wrap"],
];
const isReserved = (option: string) => RESERVED.some((name) => `--${name}`.startsWith(option.replace(/=.*/, "")));

export const slurmSettingsSchema = z.strictObject({
  partition: z.string().min(1).optional().describe("Without it, the cluster's default."),
  account: z.string().min(1).optional().describe("The account that jobs are charged to."),
  options: z
    .array(
      z
        .string()
        .regex(/^--[a-z][a-z-]*(=.*)?$/, "must be one long option of sbatch, such as --qos=long")
        .refine((option) => !isReserved(option), "is an option that benchlock must control itself"),
    )
    .default([])
    .describe("Further options of `sbatch`, for every job. They win over a step's CPUs, memory and time."),
  max_queued: z.int().min(1).max(2000).default(200).describe("The most jobs of one run that wait or run at once."),
  restarts: z
    .int()
    .min(0)
    .max(100)
    .default(3)
    .describe("How often a step starts again after pre-emption or a lost node."),
  controller_wait_seconds: z.int().positive().default(900).describe("How long Slurm's controller may be away."),
  file_wait_seconds: z.int().positive().default(90).describe("How long a file may take to appear on another machine."),
});

export type SlurmSettings = z.output<typeof slurmSettingsSchema>;
