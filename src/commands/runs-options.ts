import * as z from "zod";
import type { Host } from "../core/host.ts";
import { runIdSchema } from "../wdl/runs/record.ts";
import { described } from "./define.ts";
import { configOption } from "./options.ts";

export const runArgument = described(runIdSchema, "RUN", "The run's ID.");

export const historyOptions = {
  owner: described(
    z.string().min(1).max(200).optional(),
    "NAME",
    "Whose runs these are. Without it, the repository in CI, and the user elsewhere.",
  ),
  config: configOption,
};

export function asOwner(host: Host, { owner = host.owner }: { owner?: string }): Host {
  return { ...host, owner };
}
