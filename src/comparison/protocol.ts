import type { Host } from "../core/host.ts";
import type { PlanDocument } from "./plan/read.ts";
import { type RunOptions, type RunResult, recordRun } from "./run/run.ts";

/** Evidence that a plan keeps the protocol. Its scope is empty, so it reads no file and opens no sandbox. */
export function recordProtocol(
  host: Host,
  plan: PlanDocument,
  output: Pick<RunOptions, "out" | "sign_key">,
): Promise<RunResult> {
  const scope = { inputs: [], comparators: [], jobs: [] };
  const options = { ...output, root: {}, slot: {}, isolation: "auto", profile: "standard" } as const;
  return recordRun(host, plan, { ...options, mode: "protocol_only", scope }, async () => {});
}
