import { tmpdir } from "node:os";

export const EXECUTORS = ["local", "slurm"] as const;
export type ExecutorName = (typeof EXECUTORS)[number];

/** Whether steps run on other machines than this one. */
export const isCluster = (executor: ExecutorName = "local"): boolean => executor !== "local";

/** Where a command with no output folder works. A cluster's nodes do not see this machine's temporary folder. */
export const workParentFor = (executor?: ExecutorName): string => (isCluster(executor) ? process.cwd() : tmpdir());
