import type { Host } from "../core/host.ts";
import type { Destination } from "../evidence/recorder.ts";
import { NO_LOCATIONS } from "./inputs/locations.ts";
import { select } from "./inputs/selection.ts";
import type { PlanDocument } from "./plan/read.ts";
import { resolvePlan } from "./plan/resolve.ts";
import { type RunResult, recordComparison } from "./run/run.ts";

/** Evidence that a plan keeps the protocol. Nothing is selected, so it reads no file and opens no sandbox. */
export function recordProtocol(host: Host, document: PlanDocument, destination: Destination): Promise<RunResult> {
  const options = { ...destination, ...NO_LOCATIONS, isolation: "auto", profile: "standard" } as const;
  const request = { ...options, mode: "protocol_only", selection: select([]) } as const;
  return recordComparison(host, resolvePlan(document), request, async () => {});
}
