import { setImmediate } from "node:timers/promises";
import type { Host } from "../core/host.ts";
import { gather } from "../core/problems.ts";
import { pinAndProtect } from "./inputs/pins.ts";
import { selectAtHand } from "./inputs/selection.ts";
import type { PlanDocument } from "./plan/read.ts";
import { resolvePlan } from "./plan/resolve.ts";
import { type RunOptions, type RunResult, recordComparison } from "./run/run.ts";

/** The phases of `execute` that come before any caller. */
export function dryRun(host: Host, document: PlanDocument, options: RunOptions): Promise<RunResult> {
  const plan = resolvePlan(document);
  const selection = selectAtHand(plan, options);
  return recordComparison(host, plan, { ...options, mode: "dry_run", selection }, async (run) => {
    const [pinned, [{ checkTools }, { rehearseScoring }]] = await gather([
      pinAndProtect(run, selection.files),
      loadLaterPhases(),
    ]);
    await checkTools(run, pinned, selection.commands);
    if (selection.files.every(({ kind }) => kind !== "sealed")) await rehearseScoring(run, pinned, { quick: true });
    await run.checkpoints.check("the version commands", "stat");
  });
}

/** Hashing the reference is the longest part, so its thread gets its work before this code is loaded. */
async function loadLaterPhases() {
  await setImmediate();
  return Promise.all([import("./tools/check.ts"), import("./evaluation/scores.ts")]);
}
