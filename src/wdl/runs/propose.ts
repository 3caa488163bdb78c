import * as z from "zod";
import { digestOf } from "../../core/digest.ts";
import type { Host } from "../../core/host.ts";
import { gather, type Problem } from "../../core/problems.ts";
import { digestSchema } from "../../core/schemas.ts";
import { snapshotMapped } from "../engine/mapped-files.ts";
import type { Settings } from "../settings.ts";
import { withMiniwdl } from "../source/bridge/miniwdl.ts";
import { graphSource } from "../source/graph/build.ts";
import { graphSchema } from "../source/graph/schema.ts";
import { bundleSource } from "../source/source.ts";
import { fingerprintOf, rememberFingerprint } from "./fingerprint.ts";
import { inspectMachine, machineSchema } from "./machine.ts";
import { admit, planOf, type RunRequest, survey } from "./plan.ts";
import { runPlanSchema } from "./plan-schema.ts";
import { shortfallSchema, shortfallsOf } from "./shortfalls.ts";
import { snapshotInputs } from "./snapshot.ts";

export const proposalSchema = z.object({
  plan_digest: digestSchema.describe("Over `plan`. A run needs it as its approval."),
  fingerprint: z.string().describe("Lets a run elsewhere say what changed, if the digest no longer matches."),
  plan: runPlanSchema,
  machine: machineSchema,
  shortfalls: z.array(shortfallSchema).describe("Where a task would get less than it asks for, on this machine."),
  graph: graphSchema,
});

export type Proposal = z.output<typeof proposalSchema>;

/** Makes the plan that an approver reads. No task runs, and no input is copied. */
export async function propose(
  host: Host,
  settings: Settings,
  request: RunRequest,
): Promise<Proposal & { warnings: Problem[] }> {
  const admission = admit(host, settings, request);
  const [found, { graph }] = await withMiniwdl(
    host,
    async (miniwdl) =>
      [await survey(miniwdl, admission), await graphSource(miniwdl, bundleSource(admission.bundle))] as const,
  );
  const [{ machine, capacity, warnings }, hashes] = await gather([
    inspectMachine(host, found),
    request.bind === "stat" ? undefined : snapshotInputs(host, found.files),
    request.bind === "stat" ? undefined : snapshotMapped(host, found.mapped),
  ]);
  const plan = planOf(found, hashes);
  const proposal = { plan_digest: digestOf(plan), fingerprint: fingerprintOf(plan), plan, machine, graph };
  rememberFingerprint(found.root, proposal.plan_digest, proposal.fingerprint);
  const shortfalls = shortfallsOf(found.description.requests, found.budgets, capacity);
  return { ...proposal, shortfalls, warnings };
}
