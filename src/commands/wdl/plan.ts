import * as z from "zod";
import { formatBytes } from "../../core/text.ts";
import { facts } from "../../report/model.ts";
import { planBlocks, shortfallTable } from "../../report/run-plan.ts";
import { proposalSchema, propose } from "../../wdl/runs/propose.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { defineCommand } from "../define.ts";
import { planOptions } from "./plan-options.ts";

export default defineCommand({
  summary: "Plan a run of an allowlisted bundle on real inputs, and print the digest to approve",
  positional: ["bundle"],
  input: z.strictObject(planOptions),
  output: proposalSchema,
  run: (input, host) => propose(host, loadSettings(input.config), input),
  view: (
    { plan, plan_digest, graph, shortfalls, machine: { ready, isolation, free_bytes, needed_bytes } },
    _,
    host,
  ) => ({
    outcome: "neutral",
    title: `A run of ${plan.bundle.name} awaits approval`,
    blocks: [
      // Only a job summary draws Mermaid.
      ...planBlocks(plan, host.ci ? graph : undefined),
      shortfallTable(shortfalls),
      facts({
        "This machine": ready ? `ready, with ${isolation?.driver} ${isolation?.version}` : "cannot run it now",
        Disk: `${formatBytes(needed_bytes)} needed, ${formatBytes(free_bytes)} free`,
        "Plan digest": plan_digest,
      }),
    ],
  }),
});
