import type { Host } from "../../core/host.ts";
import { runIdSchema } from "../../wdl/runs/record.ts";
import { described } from "../define.ts";
import { configOption, ownerOption } from "../options.ts";

export const runArgument = described(runIdSchema, "RUN", "The run's ID.");

export const historyOptions = { owner: ownerOption, config: configOption };

export function asOwner(host: Host, { owner = host.owner }: { owner?: string }): Host {
  return { ...host, owner };
}
