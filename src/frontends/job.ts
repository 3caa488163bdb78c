import { carryOut } from "../execution/slurm/on-node.ts";
import { createHost, type Installation, QUIET } from "./host.ts";

/** What a Slurm job runs on its node. Its status says only whether it left a report. */
export async function main(installation: Installation, folder: string): Promise<void> {
  process.exitCode = (await carryOut(createHost(installation, QUIET), folder)) ? 0 : 1;
}
