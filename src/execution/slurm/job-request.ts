import { MiB } from "../../core/limits.ts";
import { shellLine } from "../../core/text.ts";
import type { Step } from "../../isolation/spec.ts";
import type { JobFolder } from "./job-folder.ts";
import type { SlurmSettings } from "./settings.ts";

/** The supervisor and the probes live in the job too. */
const LEAST_MEMORY_MIB = 256;
/** Lets the supervisor stop a step at its own limit before Slurm does. */
const SPARE_MINUTES = 1;

/** What a step does not ask for is left to the cluster's defaults. */
export function sbatchOptions({ needs = {}, limits }: Step, settings: SlurmSettings, longestMinutes: number): string[] {
  const request = {
    partition: settings.partition,
    account: settings.account,
    "cpus-per-task": Math.ceil(needs.cpus ?? 1),
    mem: needs.memory_bytes && `${Math.max(LEAST_MEMORY_MIB, Math.ceil(needs.memory_bytes / MiB))}M`,
    time: Math.min(Math.ceil(limits.wall_seconds / 60) + SPARE_MINUTES, longestMinutes),
  };
  return [
    ...Object.entries(request).flatMap(([name, value]) => (value ? `--${name}=${value}` : [])),
    ...settings.options,
  ];
}

/** The node runs this very Node and this very benchlock, once it can see its order. */
export function jobScript(entry: string, { path, orderFile, logFile }: JobFolder, waitSeconds: number): string {
  const command = [process.execPath, "--eval", "require(process.argv[1]).job(process.argv[2])", entry, path];
  return `#!/bin/sh
waited=0
until [ -e ${shellLine([orderFile])} ]; do
  [ $((waited += 1)) -le ${waitSeconds} ] && sleep 1 || exit 1
done
exec ${shellLine(command)} >>${shellLine([logFile])} 2>&1
`;
}
